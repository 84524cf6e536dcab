"""Finding and checking the settings."""

import os
from collections import ChainMap
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import msgspec
import platformdirs

from heedful.errors import HeedfulError
from heedful.results import Result
from heedful.settings import Settings

Config = str | os.PathLike[str] | Mapping[str, Any] | Settings

_SWITCH = dict.fromkeys(("1", "true", "yes", "on"), True) | dict.fromkeys(("0", "false", "no", "off"), False)


class Configuration(Result, frozen=True):
    """The *settings* in force, a warning for each unknown key, and the *path* of their file, if any."""

    settings: Settings
    warnings: list[str]
    path: str | None

    @property
    def url(self) -> str:
        """The store that `open` uses when it is given none."""
        return default_url(self.settings)


def read_config(config: Config | None = None) -> Configuration:
    """Find and check the settings as `open` does, without opening a store or loading a plugin.

    Args:
        config: A TOML file's path or a mapping. By default `$HEEDFUL_CONFIG`, or else the file in the
            platform's config folder. A `Settings` is final: the environment does not override it.

    Raises:
        HeedfulError: `config`, if the file cannot be read or a value is wrong.
    """
    if config is None:
        default = platformdirs.user_config_path("heedful", appauthor=False) / "config.toml"
        config = os.environ.get("HEEDFUL_CONFIG") or (default if os.path.exists(default) else {})
    if isinstance(config, Settings):  # A struct built by hand has not been validated.
        asdict = msgspec.structs.asdict
        return Configuration(
            _checked({name: asdict(each) for name, each in asdict(config).items()}), [], None
        )
    if isinstance(config, Mapping):
        sections, path = _with_paths_as_text(config), None
    elif isinstance(config, str | os.PathLike):
        sections, path = _read(Path(config).expanduser()), os.fspath(config)
    else:
        raise HeedfulError(
            "config", f"config must be a TOML file's path or a mapping, not {type(config).__name__}"
        )
    return Configuration(_with_embedder_switch(_checked(sections)), list(_unknown_keys(sections)), path)


def default_url(settings: Settings) -> str:
    url = os.environ.get("HEEDFUL_DB") or settings.database.url or settings.database.path
    return url or str(platformdirs.user_data_path("heedful", appauthor=False) / "heedful.db")


def _checked(sections: Mapping[str, Any]) -> Settings:
    try:
        return msgspec.convert(_with_choices_in_lower_case(sections), Settings)
    except msgspec.ValidationError as error:
        problem, _, where = str(error).partition(" - at ")
        setting = where.strip("`$.")
        cure = f"; use one of {', '.join(choices)}" if (choices := _choices(setting)) else ""
        raise HeedfulError("config", f"the setting {setting} is wrong: {problem}{cure}") from None


def _read(path: Path) -> Mapping[str, Any]:
    import tomllib

    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except UnicodeDecodeError:
        raise HeedfulError("config", f"the settings in {path} are not UTF-8; save them as UTF-8") from None
    except (OSError, ValueError, RecursionError) as error:
        raise HeedfulError("config", f"the settings in {path} cannot be read: {error}") from None


def _with_paths_as_text(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _with_paths_as_text(each) for key, each in value.items()}
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _with_choices_in_lower_case(value: Any, setting: str = "") -> Any:
    if isinstance(value, Mapping):
        prefix = f"{setting}." if setting else ""
        return {key: _with_choices_in_lower_case(each, f"{prefix}{key}") for key, each in value.items()}
    return value.lower() if isinstance(value, str) and value.lower() in _choices(setting) else value


def _choices(setting: str) -> tuple[str, ...]:
    kind: Any = Settings
    for name in setting.split("."):
        bases = getattr(kind, "__mro__", ())  # A section may inherit its fields.
        kind = ChainMap(*(getattr(base, "__annotations__", {}) for base in bases)).get(name)
    literals = [each for each in (kind, *get_args(kind)) if get_origin(each) is Literal]
    return get_args(literals[0]) if literals else ()


def _with_embedder_switch(settings: Settings) -> Settings:
    word = os.environ.get("HEEDFUL_EMBEDDER_ENABLED", "").strip().lower()
    if not word:
        return settings
    if word not in _SWITCH:
        raise HeedfulError("config", f"HEEDFUL_EMBEDDER_ENABLED must be true or false, not {word!r:.40}")
    replace = msgspec.structs.replace
    return replace(settings, embedder=replace(settings.embedder, enabled=_SWITCH[word]))


def _unknown_keys(sections: Mapping[str, Any]) -> Iterable[str]:
    if not sections:
        return
    known = {field.name: field.type.__struct_fields__ for field in msgspec.structs.fields(Settings)}
    everywhere = {f"[{section}].{key}": key for section, keys in known.items() for key in keys}
    for section, values in sections.items():
        if section in known:
            own_first = dict(
                sorted(everywhere.items(), key=lambda each: not each[0].startswith(f"[{section}]"))
            )
            yield from (
                _warning(f"[{section}].{key}", key, own_first) for key in values if key not in known[section]
            )
        elif isinstance(values, Mapping):
            yield _warning(f"[{section}]", section, {f"[{each}]": each for each in known})
        else:
            yield _warning(section, section, everywhere)


def _warning(shown: str, word: str, known: Mapping[str, str]) -> str:
    from difflib import SequenceMatcher

    def likeness(each: str) -> float:
        ratio = SequenceMatcher(None, word.lower()[:80], known[each]).ratio()
        # Another section's key is meant only when it is the very same word.
        return ratio if ratio == 1 or each.partition(".")[0] == shown.partition(".")[0] else ratio / 2

    nearest = max(known, key=likeness)
    return f"the setting {shown} is unknown and is ignored; the nearest known one is {nearest}"
