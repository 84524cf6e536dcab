"""A memory for agents that notices, asks, and keeps facts on two clocks.

The public API is what this module, `heedful.ports`, `heedful.hooks` and `heedful.settings` name.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from heedful.changes import Change
from heedful.errors import HeedfulError, HeedfulWarning, missing_extra
from heedful.facts.typed_times import parse_time
from heedful.facts.values import Edge, Fact, Page, Remembered, Similar
from heedful.hooks import hookimpl
from heedful.language.extraction import Conversation, Extractor, Link, Mark, Statement, Turn
from heedful.language.finding import SIGNALS, Classifier, Finding, Mention, Span
from heedful.log.events import Source
from heedful.notice.intake.shapes import read_turn
from heedful.notice.ports import Reviewer, Verdict
from heedful.notice.reading.classify import classify
from heedful.notice.values import Dismissal, Evidence, Job, Outcome, Policy, Suggestion
from heedful.people.values import Doubt, Erasure, Held, HeldEdge, HeldFact, HeldRecord
from heedful.ports import Embedder, Index, MemoryStore
from heedful.recall.values import Contribution, Explanation, Hit, Outdating, Recall
from heedful.results import to_json
from heedful.shell.memory import Memory
from heedful.shell.opening import open, open_store
from heedful.shell.setup.config import Configuration, read_config
from heedful.shell.setup.registry import Plugin, offers, plugins
from heedful.skill import skill, skill_version
from heedful.upkeep.values import Maintained, Scrubbed, Stats

if TYPE_CHECKING:
    from heedful.shell.asynchronous import AsyncMemory, AsyncWorkspace, open_async, open_workspace_async
    from heedful.shell.catalog import Description
    from heedful.shell.scopes import Scopes
    from heedful.shell.upkeep.backups import backup, restore
    from heedful.shell.upkeep.transfer import Recovery, migrate, recover
    from heedful.shell.workspace import Problem, Workspace
    from heedful.upkeep.salvage import Salvaged

__version__ = "0.1.0"
__all__ = [
    "SIGNALS",
    "AsyncMemory",
    "AsyncWorkspace",
    "Change",
    "Classifier",
    "Configuration",
    "Contribution",
    "Conversation",
    "Description",
    "Dismissal",
    "Doubt",
    "Edge",
    "Embedder",
    "Erasure",
    "Evidence",
    "Explanation",
    "Extractor",
    "Fact",
    "Finding",
    "HeedfulError",
    "HeedfulWarning",
    "Held",
    "HeldEdge",
    "HeldFact",
    "HeldRecord",
    "Hit",
    "Index",
    "Job",
    "Link",
    "Maintained",
    "Mark",
    "Memory",
    "MemoryStore",
    "Mention",
    "Outcome",
    "Outdating",
    "Page",
    "Plugin",
    "Policy",
    "Problem",
    "Recall",
    "Recovery",
    "Remembered",
    "Reviewer",
    "Salvaged",
    "Scopes",
    "Scrubbed",
    "Similar",
    "Source",
    "Span",
    "Statement",
    "Stats",
    "Suggestion",
    "Turn",
    "Verdict",
    "Workspace",
    "backup",
    "classify",
    "hookimpl",
    "migrate",
    "missing_extra",
    "offers",
    "open",
    "open_async",
    "open_store",
    "open_workspace_async",
    "parse_time",
    "plugins",
    "read_config",
    "read_turn",
    "recover",
    "restore",
    "skill",
    "skill_version",
    "to_json",
]

# These are imported at their first use, so that a new process gives its first answer sooner.
_LATE = {
    "heedful.shell.asynchronous": ("AsyncMemory", "AsyncWorkspace", "open_async", "open_workspace_async"),
    "heedful.shell.catalog": ("Description",),
    "heedful.shell.scopes": ("Scopes",),
    "heedful.shell.upkeep.backups": ("backup", "restore"),
    "heedful.shell.upkeep.transfer": ("Recovery", "migrate", "recover"),
    "heedful.shell.workspace": ("Problem", "Workspace"),
    "heedful.upkeep.salvage": ("Salvaged",),
}

if not TYPE_CHECKING:  # Or a type checker would take any misspelt name for one of them.

    def __getattr__(name: str) -> object:
        for module, names in _LATE.items():
            if name in names:
                return getattr(import_module(module), name)
        raise AttributeError(f"module 'heedful' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
