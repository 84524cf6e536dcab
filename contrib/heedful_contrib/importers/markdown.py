"""Markdown notes, such as an agent's `MEMORY.md`, as rows: one for each list item, paragraph or table row."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode as Node

import heedful

from .rows import Row, row_of

_FRONT_MATTER = re.compile(r"\A---\n.*?\n---\n", re.DOTALL)
_LISTS = ("bullet_list", "ordered_list")
_LONGEST_TAG = 256
_Note = tuple[int, str]  # Its line's number, and its text.


def rows(lines: Iterable[str]) -> Iterator[Row]:
    """Headings other than the title become tags. One that is a date says when its notes became true."""
    text = "\n".join(line.rstrip("\r\n") for line in lines).replace("\N{NO-BREAK SPACE}", " ") + "\n"
    text = _FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), text)
    blocks = Node(MarkdownIt("commonmark").enable("table").parse(text)).children
    top_headings = [block for block in blocks if block.type == "heading" and block.tag == "h1"]
    title = top_headings[0] if len(top_headings) == 1 and top_headings[0] is blocks[0] else None
    headings: dict[str, Node] = {}
    for block in blocks:
        if block.type == "heading":
            headings = {level: each for level, each in headings.items() if level < block.tag}
            headings[block.tag] = block
            continue
        dates = {each: day for each in headings.values() if (day := _date(_text(each)))}
        tags = [_text(each)[:_LONGEST_TAG] for each in headings.values() if each not in (title, *dates)]
        shared = {"tags": list(filter(None, tags)), "valid_from": max(dates.values(), default=None)}
        yield from (
            row_of(f"line {line}", [("text", note), *shared.items()])
            for line, note in _notes(block, "")
            if note
        )


def _notes(block: Node, label: str) -> Iterator[_Note]:
    """The notes in a block, each after the *label* of the item that it is nested in."""
    line = block.map[0] + 1 if block.map else 0
    if block.type == "paragraph":
        if not _is_label(block) and not _is_hint(block):
            yield line, _text(block) and _label_before(block, label) + _text(block)
    elif block.type in ("fence", "code_block"):
        yield line, block.content.strip() and _label_before(block, label) + block.content.strip()
    elif block.type == "table":
        table = (row for part in block.children for row in part.children)
        header, *body = ([_text(cell) for cell in row.children] for row in table)
        for number, cells in enumerate(body, line + 2):
            pairs = (
                f"{name}: {cell}" if name else cell for name, cell in zip(header, cells, strict=True) if cell
            )
            yield number, "; ".join(pairs)
    else:
        inner = _label_before(block, label)
        for child in block.children:
            yield from _notes(child, inner)


def _is_label(paragraph: Node) -> bool:
    """Whether it only introduces what follows, as "Dana:" or "**Dana**" does above a list."""
    following = paragraph.next_sibling
    if following is None or following.type not in (*_LISTS, "fence", "code_block"):
        return False
    text = _text(paragraph)
    return (
        text.endswith((":", "："))
        or _only(paragraph) == "strong"
        or (len(text.split()) < 3 and text.istitle())
    )


def _is_hint(paragraph: Node) -> bool:
    """Templates put their advice on what to write in italics."""
    return _only(paragraph) == "em" and paragraph.parent is not None and paragraph.parent.is_root


def _label_before(block: Node, outer: str) -> str:
    before = block.previous_sibling
    if before is not None and before.type == "paragraph" and _is_label(before):
        return f"{outer}{_text(before).rstrip(':：')}: "
    return outer


def _only(paragraph: Node) -> str | None:
    """The type of the one element that a paragraph consists of."""
    parts = [part for part in paragraph.children[0].children if part.type != "text" or part.content]
    return parts[0].type if len(parts) == 1 else None


def _text(node: Node) -> str:
    return _inline(node).strip()


def _inline(node: Node) -> str:
    inner = "".join(map(_inline, node.children))
    match node.type:
        case "text":
            return node.content
        case "code_inline":
            return f"`{node.content}`"
        case "html_inline":  # Notes write such things as <name>.
            return "" if node.content.startswith("<!--") else node.content
        case "softbreak" | "hardbreak":
            return " "
        case "link" if node.markup != "autolink":
            return f"{inner} ({node.attrs['href']})"
    return inner


def _date(heading: str) -> str | None:
    with suppress(heedful.HeedfulError):
        return heedful.parse_time(heading).isoformat()
    return None
