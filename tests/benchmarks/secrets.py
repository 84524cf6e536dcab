"""Counts the secrets that reach the store: python -m tests.benchmarks.secrets [--show]"""

import argparse
import io
import json
import re
from pathlib import Path

import heedful

MARKED = re.compile("«(.*?)»")


def messages():
    """The lines of secrets.txt, by the kind that they stand under."""
    kinds = {}
    for line in Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            lines = kinds[line.strip("[]")] = []
        elif line and not line.startswith("#"):
            lines.append(line.replace("⏎", "\n"))
    return kinds


def strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from strings(each)


def dumped(question, said):
    """Every string in the dump of a new memory that has heard one message."""
    turns = [{"role": "assistant", "content": question}] if question else []
    turns.append({"role": "user", "content": said})
    with heedful.open("memory://", reviewer="rules") as mem:
        mem.notice_turns(turns, user="kim", thread="chat", keep=True)
        mem.dump(file := io.BytesIO())
    return list(strings([json.loads(line) for line in file.getvalue().splitlines()]))


def is_wrong(line):
    """Whether a secret is stored, even in part, or a harmless message is not stored as it was said."""
    question, _, marked = line.rpartition(" => ")
    said, secrets = MARKED.sub(r"\1", marked), MARKED.findall(marked)
    stored = dumped(question, said)
    if not secrets:
        return said not in stored
    parts = {*secrets, *re.findall(r"\w{3,}", " ".join(secrets))}
    return any(
        re.search(rf"(?<!\w){re.escape(part)}(?!\w)", text) for part in parts for text in stored
    ) or any(said in text for text in stored)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--show", action="store_true", help="print the messages that went wrong")
    show = parser.parse_args().show
    for kind, lines in messages().items():
        wrong = list(filter(is_wrong, lines))
        print(
            f"{kind}: {len(wrong)} of {len(lines)} {'are changed' if kind == 'harmless' else 'get through'}"
        )
        for line in wrong if show else ():
            print(f"    {line!r}")


if __name__ == "__main__":
    main()
