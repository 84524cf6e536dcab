"""Finding plugins. One that is broken troubles only those who ask for what it would have offered."""

import os
import re
import warnings
from collections.abc import Iterable
from functools import cache
from typing import Any

import msgspec
import pluggy

from heedful.checks import invalid, listed
from heedful.errors import HeedfulError, HeedfulWarning
from heedful.hooks import Hooks
from heedful.ports import MemoryStore, StoreOptions

_OFFERS = ("stores", "text_indexes", "vector_indexes", "embedders", "classifiers")
_SCHEME = re.compile(r"([A-Za-z][A-Za-z0-9+.-]+)://")


class Plugin(msgspec.Struct, frozen=True):
    """What an installed plugin *provides*, by kind, or the *error* that kept it from loading."""

    name: str
    module: str
    provides: dict[str, list[str]]
    error: str | None = None


class Registry:
    def __init__(self, extra: Iterable[object] = ()) -> None:
        self._manager = pluggy.PluginManager("heedful")
        self._manager.add_hookspecs(Hooks)
        self._offers: dict[str, dict[str, Any]] = {kind: {} for kind in _OFFERS}
        self.plugins: list[Plugin] = []
        for point in _entry_points():
            try:
                self.plugins.append(Plugin(point.name, point.value, self._register(point.load())))
            except (Exception, SystemExit) as error:
                self.plugins.append(Plugin(point.name, point.value, {}, f"{type(error).__name__}: {error}"))
        for plugin in extra:
            try:
                self._register(plugin)
            except Exception as error:
                raise HeedfulError("config", f"the plugin {plugin!r} cannot be used: {error}") from error

    def offer(self, kind: str, name: str, asker: str) -> Any:
        if name not in self._offers[kind]:
            broken = "".join(
                f"; the plugin {p.name} failed to load ({p.error})" for p in self.plugins if p.error
            )
            known = ", ".join(sorted(self._offers[kind])) or "none"
            raise HeedfulError(
                "config", f"no plugin offers {asker} {name!r}; those installed offer {known}{broken}"
            )
        return self._offers[kind][name]

    def store(self, target: object, options: StoreOptions) -> MemoryStore:
        if not isinstance(target, str | os.PathLike):
            adopted: MemoryStore | None = self._manager.hook.heedful_store_for(target=target, options=options)
            if adopted is None:
                raise invalid(f"a store is a URL, a path or a MemoryStore, not {type(target).__name__}")
            return adopted
        url = os.fsdecode(target)
        if not url.strip() or "\0" in url:
            raise invalid("the store's URL or path is blank, or holds a NUL")
        scheme = match[1].lower() if (match := _SCHEME.match(url)) else ""
        factory = self.offer("stores", scheme or "sqlite", "the URL scheme")
        store: MemoryStore = factory(scheme + url[len(scheme) :], options)
        return store

    def announce(self, hook: str, **arguments: object) -> None:
        """Tell each listener of something already stored. None can undo it, or mute another."""
        for listener in getattr(self._manager.hook, hook).get_hookimpls():
            try:
                listener.function(*(arguments[name] for name in listener.argnames))
            except Exception as error:
                warnings.warn(f"a plugin's {hook} failed: {error!r}", HeedfulWarning, stacklevel=4)

    def _register(self, plugin: object) -> dict[str, list[str]]:
        try:
            self._manager.register(plugin)
            offers = {
                kind: dict(implementation.function())
                for kind in _OFFERS
                for implementation in getattr(self._manager.hook, f"heedful_{kind}").get_hookimpls()
                if implementation.plugin is plugin
            }
        except BaseException:
            if self._manager.is_registered(plugin):
                self._manager.unregister(plugin)
            raise
        for kind, offered in offers.items():
            self._offers[kind].update(offered)
        return {kind: sorted(offered) for kind, offered in offers.items()}


def registry(extra: Iterable[object]) -> Registry:
    plugins = list(listed(extra, "plugins"))
    return Registry(plugins) if plugins else _installed()


def plugins() -> list[Plugin]:
    """The installed plugins, working or not."""
    return list(_installed().plugins)


@cache
def _installed() -> Registry:
    return Registry()


@cache
def _entry_points() -> list[Any]:
    from importlib.metadata import entry_points

    return sorted(entry_points(group="heedful"), key=lambda point: point.name)
