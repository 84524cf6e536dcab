"""The keys of `heedful serve`. The store holds only a digest of each, in a reserved memory."""

import re
import secrets
import time
from collections.abc import Sequence
from datetime import datetime
from fnmatch import fnmatchcase
from hashlib import sha256
from typing import cast, get_args

import msgspec

import heedful
from heedful_contrib.requests.base import Role

ROLES: tuple[Role, ...] = get_args(Role)  # Each may do all that those before it may.

_PREFIX = "heedful_"
_PATTERN = re.compile(r"[a-z0-9*?][a-z0-9_*?-]{0,63}")
_ID_LENGTH = 12
_MOST_GRANTS = 32
_TRUSTED_SECONDS = 0.25  # A process trusts a key that it has found for so long, and `revoke` waits as long.


class Grant(msgspec.Struct, frozen=True):
    """A *role* on the memories whose names match *memory*."""

    memory: str
    role: Role

    def allows(self, name: str | None, role: Role) -> bool:
        """With no *name*, only the role counts."""
        return (name is None or fnmatchcase(name, self.memory)) and ROLES.index(self.role) >= ROLES.index(
            role
        )

    @property
    def is_pattern(self) -> bool:
        return "*" in self.memory or "?" in self.memory


class Key(msgspec.Struct, frozen=True, kw_only=True):
    """A key may do what any of its *grants* allows, as its *user* if it has one.

    *memory* and *role* are those of its first grant. With no user it reaches nothing private, unless it may
    act for *any_user*.
    """

    id: str
    memory: str
    role: Role
    user: str | None
    created_at: datetime
    any_user: bool = False
    grants: tuple[Grant, ...]

    def allows(self, name: str | None, role: Role = "read") -> bool:
        return any(grant.allows(name, role) for grant in self.grants)

    def limit(self, memory: heedful.Memory) -> heedful.Memory:
        """The handle through which this key may use *memory*."""
        return memory.as_user(self.user) if self.user is not None or self.any_user else memory.shared_only()


class Keys:
    """The keys of a workspace. A change counts from the next request, in every process."""

    def __init__(self, workspace: heedful.Workspace) -> None:
        self._workspace = workspace
        self._stored: heedful.Memory | None = None  # Kept open, to spare each request a call to the store.
        self._trusted: tuple[float, dict[str, Key]] = 0, {}  # Until when, and the keys by their digests.

    def create(
        self,
        memory: str,
        role: Role,
        *,
        grants: Sequence[Grant] = (),
        user: str | None = None,
        any_user: bool = False,
    ) -> tuple[str, Key]:
        """Make a key, and return its secret with its description. The secret cannot be shown again.

        Args:
            memory: A memory's name, in which `*` stands for any characters and `?` for one.
            role: "read", "write", "review" or "admin".
            grants: Further memories, each with a role of its own.
            user: Who speaks, views and decides in every request made with the key.
            any_user: It may act for whomever a request names, and read what is private to them.

        Raises:
            HeedfulError: `invalid_argument` or `limit_exceeded`.
        """
        if len(grants) >= _MOST_GRANTS:
            raise heedful.HeedfulError("limit_exceeded", f"a key holds at most {_MOST_GRANTS} grants")
        for grant in Grant(memory, role), *grants:
            _check(grant)
        if user is not None and not (isinstance(user, str) and user.strip() and len(user) <= 256):
            raise heedful.HeedfulError("invalid_argument", "user must be a name of 1 to 256 characters")
        if user is not None and any_user:
            raise heedful.HeedfulError("invalid_argument", "a key acts either for one user or for any user")
        secret = _PREFIX + secrets.token_hex(24)
        fields = {"memory": memory, "role": role} | ({} if user is None else {"user": user})
        fields |= {"grants": " ".join(f"{each.memory}:{each.role}" for each in grants)} if grants else {}
        fields |= {"any_user": "true"} if any_user else {}
        with self._workspace.reserved("keys") as stored:
            fact = stored.get(stored.remember("key", key=_digest(secret), metadata=fields).id)
        assert fact is not None
        return secret, _described(fact)

    def find(self, secret: str) -> Key | None:
        """The key that has this *secret*, unless there is none or it was revoked."""
        if time.monotonic() >= self._trusted[0]:
            self._trusted = time.monotonic() + _TRUSTED_SECONDS, {}
        trusted, digest = self._trusted[1], _digest(secret)  # Taken first, so that a slow answer is not kept.
        key = next(map(_described, self._facts(digest)), None)
        if key is not None:
            trusted[digest] = key
        return key

    def found_lately(self, secret: str) -> Key | None:
        """As `find` with no call to the store, if that has just found the key. Otherwise None."""
        until, trusted = self._trusted
        return trusted.get(_digest(secret)) if time.monotonic() < until else None

    def revoke(self, key: str) -> bool:
        """Revoke a key, given by its id or by its secret. Return whether there was one.

        It returns once no process can still be trusting the key, which takes a quarter of a second.
        """
        id = _digest(key)[:_ID_LENGTH] if key.startswith(_PREFIX) else key
        found = [fact for fact in self._facts() if _described(fact).id == id]
        for fact in found:
            with self._workspace.reserved("keys") as stored:
                stored.forget(fact.id)
                stored.maintain()  # Erases its user's name.
        time.sleep(_TRUSTED_SECONDS)
        return bool(found)

    def _facts(self, digest: str | None = None) -> list[heedful.Fact]:
        try:
            self._stored = self._stored or self._workspace.reserved("keys", create=False)
            return self._stored.facts(key=digest, closed=True)  # So that no clock has a say in it.
        except heedful.HeedfulError as error:
            if error.code != "not_found":
                raise
            return []

    def list(self) -> list[Key]:
        """Every key that is not revoked, oldest first."""
        return [_described(fact) for fact in self._facts()]


def _digest(secret: str) -> str:
    """A secret has 192 random bits, so a slow or salted hash would add nothing."""
    return sha256(secret.encode(errors="replace")).hexdigest()


def _check(grant: Grant) -> None:
    if not (isinstance(grant.memory, str) and _PATTERN.fullmatch(grant.memory)):
        rule = "use up to 64 of a-z, 0-9, _ and -, with * and ?"
        raise heedful.HeedfulError(
            "invalid_argument", f"no memory's name can match {grant.memory!r:.80}: {rule}"
        )
    if grant.role not in ROLES:
        raise heedful.HeedfulError("invalid_argument", f"role must be one of {', '.join(ROLES)}")


def _described(fact: heedful.Fact) -> Key:
    further = (each.split(":") for each in fact.metadata.get("grants", "").split())
    pairs = (fact.metadata["memory"], fact.metadata["role"]), *further
    grants = tuple(Grant(memory, cast(Role, role)) for memory, role in pairs)
    return Key(
        id=str(fact.key)[:_ID_LENGTH],
        memory=grants[0].memory,
        role=grants[0].role,
        grants=grants,
        user=fact.metadata.get("user"),
        created_at=fact.recorded_at,
        any_user="any_user" in fact.metadata,
    )
