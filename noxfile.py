"""`nox` runs what CI runs. `nox --list` shows the sessions that it leaves out."""

import os
import shutil
from pathlib import Path

import nox

nox.options.default_venv_backend = "uv|virtualenv"

PROJECT = nox.project.load_toml("pyproject.toml")
EXTRAS = [extra for extra in PROJECT["project"]["optional-dependencies"] if extra != "all"]
LOCAL, BEHAVIOUR = "tests/conformance/test_local_stores.py", "tests/conformance/test_behaviour.py"
SUITES = {
    "memory": [f"{LOCAL}::TestInMemoryStore", f"{BEHAVIOUR}::TestMemoryBehaviour"],
    "sqlite": [f"{LOCAL}::TestSQLiteStore", f"{BEHAVIOUR}::TestSQLiteBehaviour"],
    "journal": [f"{LOCAL}::TestJournalStore", f"{BEHAVIOUR}::TestJournalBehaviour"],
    "postgres": ["tests/adapters/stores/postgres/test_store.py", f"{BEHAVIOUR}::TestPostgresBehaviour"],
    "convex": ["tests/adapters/stores/convex/test_store.py", f"{BEHAVIOUR}::TestConvexBehaviour"],
}
OLDEST_PYTHON, NEWEST_PYTHON = "3.11", "3.14"
LOWEST = "--resolution=lowest-direct"
# hnswlib ships only as source. CI must test it; a machine with no compiler goes without.
BUILDS_HNSW = bool(os.environ.get("CI") or shutil.which("c++") or shutil.which("cl"))


def install(session, extras, *others, groups=()):
    extras = [extra for extra in extras if extra != "hnsw" or BUILDS_HNSW]
    project = f".[{','.join(extras)}]" if extras else "."
    session.install("-e", project, *others, *nox.project.dependency_groups(PROJECT, *groups))


@nox.session
def lint(session):
    """ruff on all code, mypy strict on the source, and the directions of imports."""
    install(session, EXTRAS, groups=["lint"])
    session.run("ruff", "check")
    session.run("ruff", "format", "--check")
    session.run("mypy")
    session.run("lint-imports")


@nox.session
@nox.parametrize("store", list(SUITES), ids=list(SUITES))
def conformance(session, store):
    """The conformance suites on one store, with only its extra installed."""
    install(session, ["conformance", *({store} & set(EXTRAS))], "pytest-timeout", "pytest-xdist")
    session.run("pytest", "--numprocesses=2", *SUITES[store], *session.posargs)


@nox.session
def plugin(session):
    """The conformance suites on a third party's store."""
    install(session, ["conformance"], "./tests/example_plugin", "pytest-timeout")
    session.run("pytest", "tests/example_plugin", *session.posargs)


@nox.session
def extras(session):
    """Install the built wheel bare, then with each extra alone, and have it do its job."""
    session.install("uv")
    scratch = Path(session.create_tmp()).resolve()
    session.run("uv", "build", "--quiet", "--clear", "--out-dir", str(scratch / "dist"))
    [wheel] = (scratch / "dist").glob("*.whl")
    python = scratch / "env" / ("Scripts" if os.name == "nt" else "bin") / "python"
    for extra in ["", *(extra for extra in EXTRAS if extra != "hnsw" or BUILDS_HNSW)]:
        session.run("uv", "venv", "--quiet", "--clear", str(scratch / "env"))
        wanted = [f"{wheel}[{extra}]"] if extra else [str(wheel), "--only-binary", ":all:"]
        session.run("uv", "pip", "install", "--quiet", "--python", str(python), *wanted)
        session.run(python, "-m", "tests.support.installed", extra or "base", external=True)
    session.notify("lowest(base)")  # An older onnxruntime may refuse a graph that a newer one loads.


@nox.session
def tests(session):
    """All tests but those of the `conformance` and `plugin` sessions."""
    install(session, EXTRAS, groups=["test"])
    elsewhere = [f"--deselect={suite}" for suites in SUITES.values() for suite in suites]
    session.run("pytest", *(session.posargs or ["--numprocesses=2", *elsewhere]))


@nox.session(default=False, venv_backend="uv", python=OLDEST_PYTHON)
@nox.parametrize("extra", ["base", *EXTRAS], ids=["base", *EXTRAS])
def lowest(session, extra):
    """One extra does its job at the lowest versions that it allows."""
    if extra == "hnsw" and not BUILDS_HNSW:
        session.skip("hnswlib needs a compiler")
    session.install(LOWEST, "--reinstall-package=heedful", "." if extra == "base" else f".[{extra}]")
    session.run("python", "-m", "tests.support.installed", extra)


@nox.session(default=False, venv_backend="uv", python=OLDEST_PYTHON)
def lowest_tests(session):
    """The tests of the core, the encoder and the stores, at the lowest versions."""
    session.install(LOWEST, "-e", ".[postgres,convex,local,conformance]", "pytest-timeout>=2.3")
    session.install("anthropic", "fastapi", "langgraph", "openai", "opentelemetry-sdk", "pytest-xdist")
    chosen = session.posargs or ["tests/core", "tests/adapters/encoders", "tests/adapters/stores", LOCAL]
    session.run("pytest", "--numprocesses=2", *chosen)


@nox.session(default=False, python=NEWEST_PYTHON)
def newest(session):
    """All tests on the newest Python for which onnxruntime has a wheel."""
    install(session, EXTRAS, groups=["test"])
    session.run("pytest", *(session.posargs or ["--numprocesses=2"]))


@nox.session(default=False)
def faults(session):
    """The full runs of kills, flipped bits, power cuts, restores and forks."""
    install(session, EXTRAS, groups=["test"])
    session.run(
        "pytest", "tests/faults", "-s", "--timeout=0", *session.posargs, env={"HEEDFUL_FAULTS": "full"}
    )


@nox.session(default=False)
def service(session):
    """The full fuzzing of `heedful serve`, and its benchmarks on Postgres."""
    install(session, EXTRAS, groups=["test"])
    session.run("pytest", "tests/contrib/serve/test_document.py", env={"HEEDFUL_FAULTS": "full"})
    session.run("python", "-m", "tests.benchmarks.service", *session.posargs)
    session.run("python", "-m", "tests.benchmarks.flood")


@nox.session(default=False)
def quality(session):
    """From conversation to facts, blocks beside BM25, and recall beside plugmem: nox -s quality -- DATA"""
    install(session, ["local"], "plugmem")
    session.run("python", "-m", "tests.benchmarks.noticing", *session.posargs[:1])
    if session.posargs:
        data, *options = session.posargs
        recall = Path(data, "recall") if Path(data, "recall").is_dir() else data
        if Path(data, "lives").is_dir() and Path(data, "longmemeval").is_dir():
            session.run("python", "-m", "tests.benchmarks.blocks", data)
        session.run("python", "-m", "tests.benchmarks.quality", str(recall), *options)


@nox.session(default=False)
def train(session):
    """Train the extractor's tagger and choose its thresholds: nox -s train -- PROMPTS"""
    install(session, [], groups=["train"])
    session.run("python", "-m", "contrib.training.reader.train", *session.posargs)


@nox.session(default=False)
def classifier(session):
    """The classifier's figures: nox -s classifier -- DATA"""
    install(session, [])
    session.run("python", "-m", "tests.benchmarks.classifier", *session.posargs)


@nox.session(default=False)
def bench(session):
    """Speed and size beside plugmem and the Python peers."""
    peers = ["plugmem", "chromadb", "mem0ai", "langgraph-checkpoint-sqlite", "pysqlite3-binary"]
    install(session, ["postgres", "local"], *peers, "matplotlib")
    session.run("python", "-m", "tests.benchmarks.speed", *session.posargs)


@nox.session(default=False)
def llama(session):
    """The openai extractor's protocol, against a real llama-server."""
    install(session, ["openai", "conformance"], "gguf", "huggingface-hub", "safetensors", "pytest-timeout")
    session.run("pytest", "tests/adapters/extractors/with_llama.py", *session.posargs)


@nox.session(default=False)
def coding(session):
    """The real Claude Code and Codex against a scripted model, and the hook's benchmark. It needs Linux."""
    install(session, ["mcp", "conformance"], "pytest-timeout")
    session.run("pytest", "tests/contrib/coding/with_agents.py", *session.posargs)
    session.run("python", "-m", "tests.benchmarks.hook")


@nox.session(default=False)
def screenshots(session):
    """Take the README's picture of the review page again."""
    install(session, ["ui", "conformance"], groups=["test"])
    session.run("python", "-m", "tests.support.screenshots", *session.posargs)
