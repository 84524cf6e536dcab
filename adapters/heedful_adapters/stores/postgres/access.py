"""Who may use the tables: keeping a web API's roles out, and noticing when this role is shut out."""

from collections.abc import Callable

from sqlalchemy import Connection

from heedful import HeedfulError

from .database import Database, Rows, quoted

# The roles as which Supabase, Neon and PostgREST serve anyone who has the public key, or an account.
_WEB_ROLES = "(^|_)(anon|anonymous|authenticated)($|_)"
_TABLES = """(
    SELECT pg_class.oid, relname, relowner, relacl, relrowsecurity
    FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
    WHERE nspname = :schema AND relname ~ '^heedful_(layout|logs|entries|snapshots)$'
) ours"""
_UNWANTED_GRANTEES = f"""
    SELECT DISTINCT relname, rolname
    FROM {_TABLES} CROSS JOIN aclexplode(relacl) LEFT JOIN pg_roles ON pg_roles.oid = grantee
    WHERE grantee <> relowner AND (rolcanlogin IS NOT TRUE OR rolname ~ :web_roles)
"""
_OPEN_TABLES = f"""
    SELECT rolname, string_agg(relname, ', ' ORDER BY relname)
    FROM {_TABLES}, (SELECT rolname FROM pg_roles WHERE rolname ~ :web_roles UNION SELECT 'public') roles
    WHERE has_table_privilege(rolname, ours.oid, 'SELECT, INSERT, UPDATE, DELETE')
        AND rolname <> pg_get_userbyid(relowner)
        AND (NOT relrowsecurity OR EXISTS (
            SELECT FROM pg_policy, unnest(polroles) allowed
            WHERE polrelid = ours.oid AND polpermissive AND CASE
                WHEN allowed = 0 THEN true
                WHEN rolname <> 'public' THEN pg_has_role(rolname, allowed, 'USAGE')
            END
        ))
    GROUP BY rolname ORDER BY rolname
"""
# For each table whose row level security binds this role, the commands that some policy allows it.
_POLICIES = f"""
    SELECT relname, (
        SELECT coalesce(string_agg(CAST(polcmd AS text), ''), '') FROM pg_policy, unnest(polroles) allowed
        WHERE polrelid = ours.oid AND polpermissive
            AND CASE allowed WHEN 0 THEN true ELSE pg_has_role(allowed, 'USAGE') END
    )
    FROM {_TABLES} WHERE row_security_active(ours.oid) ORDER BY relname
"""
_ANY_COMMAND, _SELECT = "*", "r"  # As pg_policy spells them. INSERT is a, UPDATE w and DELETE d.
_WRITERS_COMMANDS = {"heedful_logs": "rawd", "heedful_entries": "rawd", "heedful_snapshots": "rad"}


def close_to_others(database: Database, connection: Connection) -> None:
    """Take back what default privileges gave on new tables, except to roles that log in themselves.

    Row level security would close them too, but also to every role that is granted rights later.
    """
    for table, role in database.run(
        connection, _UNWANTED_GRANTEES, schema=database.schema, web_roles=_WEB_ROLES
    ):
        grantee = "PUBLIC" if role is None else quoted(role)
        database.run(connection, f"REVOKE ALL ON {{schema}}.{table} FROM {grantee}")


def risks(database: Database) -> list[str]:
    return [
        f"{tables} in the schema {database.schema} can be read or changed by "
        + ("every role" if role == "public" else f"the role {role}, which a web API lends to its callers")
        + f"; in that schema, run: REVOKE ALL ON {tables} FROM {role}"
        for role, tables in database.query(_OPEN_TABLES, schema=database.schema, web_roles=_WEB_ROLES)
    ]


class RowSecurity:
    """What row level security leaves this role. Postgres hides rows and skips deletes with no error."""

    def __init__(self, database: Database, query: Callable[..., Rows]) -> None:
        self._location = database.location
        self._allowed: dict[str, str] = {row[0]: row[1] for row in query(_POLICIES, schema=database.schema)}
        self.unwritable = [
            table for table in self._allowed if not self._allows(table, _WRITERS_COMMANDS.get(table, _SELECT))
        ]

    def require_reading(self, *, missing_from: str = "") -> None:
        """*missing_from* names a table that lacks a row which must be there."""
        for table in self._allowed:
            if table == missing_from or not self._allows(table, _SELECT):
                raise self._shut_out(table)

    def require_writing(self) -> None:
        if self.unwritable:
            raise self._shut_out(self.unwritable[0])

    def _allows(self, table: str, commands: str) -> bool:
        return _ANY_COMMAND in self._allowed[table] or set(commands) <= set(self._allowed[table])

    def _shut_out(self, table: str) -> HeedfulError:
        return HeedfulError(
            "config",
            f"Row level security on {table} at {self._location} shuts this role out. "
            f"Connect as its owner, or run: CREATE POLICY heedful ON {table} TO the_role USING (true)",
        )
