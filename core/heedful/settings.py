"""The settings, one class a section, with their defaults and the values that they take."""

from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, field

from heedful.log.records import Count, PolicyFields
from heedful.log.records import Mode as Mode  # noqa: PLC0414  (It is a public name here.)

Share = Annotated[float, Meta(ge=0, le=1)]
Weight = Annotated[float, Meta(ge=0, le=1e6)]
Positive = Annotated[float, Meta(gt=0, le=1e9)]
Dimension = Annotated[int, Meta(ge=1, le=8192)]


class Section(msgspec.Struct, frozen=True, kw_only=True):
    pass


class DatabaseSettings(Section, frozen=True):
    url: str | None = None
    path: str | None = None
    fsync: Literal["each_op", "on_snapshot"] = "each_op"
    timeout: Positive = 30.0
    schema: str | None = None


class EngineSettings(Section, frozen=True):
    dim: Dimension | None = None


class RecallSettings(Section, frozen=True):
    fusion: Literal["learned", "rrf", "sum"] = "learned"
    rrf_k: Positive = 60
    candidates: Annotated[int, Meta(ge=1, le=2**31)] = 128
    k1: Weight = 0.7
    b: Share = 0.45
    w_lex: Weight = 1.0
    w_graph: Weight = 0.8
    w_time: Weight = 1.0
    w_vec: Weight = 0.5
    w_thread: Share = 1.0
    w_when: Weight = 0.4
    w_recency: Weight = 0.05
    half_life_days: Positive = 180
    min_cosine: Annotated[float, Meta(ge=-1, le=1)] = 0.25
    graph_depth: Count = 2
    graph_decay: Annotated[float, Meta(ge=0.01, le=1)] = 0.5
    graph_entities: Annotated[int, Meta(ge=1, le=2**31)] = 64
    graph_facts: Count = 256
    graph_edges: Count = 128
    timezone: str | None = None
    rerank_candidates: Annotated[int, Meta(ge=1, le=2**31)] = 30
    w_rerank: Share = 1.0


class IndexSettings(Section, frozen=True):
    text: str = "bm25"
    vector: str = "auto"
    languages: tuple[str, ...] = ()


class EmbedderSettings(Section, frozen=True):
    """*kind* names the plugin that gets these, and that plugin defines the keys of *options*."""

    kind: str | None = None
    enabled: bool = True
    model: str | None = None
    url: str | None = None
    api_key_env: str | None = None
    timeout: Positive = 10.0
    batch_size: Annotated[int, Meta(ge=1)] = 64
    on_error: Literal["fail", "degrade"] = "fail"
    options: dict[str, Any] = field(default_factory=dict)


class NoticeSettings(Section, frozen=True):
    quiet_seconds: Annotated[float, Meta(ge=1, le=60)] = 12
    classifiers: tuple[str, ...] = ()
    extractor: str = "builtin"
    reviewer: str | None = None
    keep_days: Positive | None = None


class ExtractorSettings(Section, frozen=True):
    """For the plugin that `[notice].extractor` names, which defines the keys of *options*."""

    model: str | None = None
    url: str | None = None
    api_key_env: str | None = None
    timeout: Positive = 60.0
    options: dict[str, Any] = field(default_factory=dict)


class PolicySettings(PolicyFields, Section, frozen=True):
    """The policy for every memory. It has the same fields as a memory's own."""


class MaintenanceSettings(Section, frozen=True):
    checkpoint_every: Count = 1000


class Settings(Section, frozen=True):
    database: DatabaseSettings = field(default_factory=DatabaseSettings)
    engine: EngineSettings = field(default_factory=EngineSettings)
    recall: RecallSettings = field(default_factory=RecallSettings)
    index: IndexSettings = field(default_factory=IndexSettings)
    embedder: EmbedderSettings = field(default_factory=EmbedderSettings)
    notice: NoticeSettings = field(default_factory=NoticeSettings)
    extractor: ExtractorSettings = field(default_factory=ExtractorSettings)
    policy: PolicySettings = field(default_factory=PolicySettings)
    maintenance: MaintenanceSettings = field(default_factory=MaintenanceSettings)
