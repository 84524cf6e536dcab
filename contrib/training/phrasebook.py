"""Reads model-labelled sets, whose lines stand under a [heading] and may hold choices."""

import re
from pathlib import Path

_CHOICE = re.compile(r"\{([^{}]*)\}")
_NAME = re.compile(r"<(\w+):([^>]*)>")


LABELLED = Path(__file__).parent / "classifier" / "labelled"


def read(name, folder=LABELLED):
    """Each line of a set, with its heading."""
    heading, lines = None, []
    for line in (folder / f"{name}.txt").read_text(encoding="utf-8").splitlines():
        if re.fullmatch(r"\[\w+\]", line):
            heading = line[1:-1]
        elif heading:
            lines.append((heading, line.replace("\\n", "\n")))
    return lines


class Writer:
    """Makes sentences from lines with choices. *extra* holds fillers beside those in the file."""

    def __init__(self, random, **extra):
        self._random, self._fillers = random, extra
        for heading, line in read("fillers"):
            self._fillers.setdefault(heading, []).extend(re.split(r"\|(?![^<]*>)", line))

    def write(self, line):
        while _CHOICE.search(line):
            line = _CHOICE.sub(self._choose, line)
        return line

    def typed(self, line):
        """As a person might type it: with a word before or after, in lower case, or with no full stop."""
        text = self.write(line).replace(" '", "'")
        opener, closer, lower, stop = self._random.random(4)
        text, mark = text[:-1].rstrip(), text[-1]
        if opener < 0.25:
            text = self.write("{@opener} ") + (text if re.match(r"I\b", text) else text[0].lower() + text[1:])
        if closer < 0.12:
            text += self.write("{@closer}")
        text = text[0].upper() + text[1:] + (mark if mark == "?" or stop < 0.6 else "!" * int(stop < 0.7))
        return text.lower() if lower < 0.15 else text

    def with_names(self, line):
        """A row like those of the entity sets."""
        text, entities = self.write(line), []
        while name := _NAME.search(text):
            entities.append({"type": name[1], "start": name.start(), "end": name.start() + len(name[2])})
            text = text[: name.start()] + name[2] + text[name.end() :]
        return {"text": text.rstrip(".") if self._random.random() < 0.5 else text, "entities": entities}

    def _choose(self, choice):
        options = choice[1].split("|")
        option = options[self._random.integers(len(options))]
        if option.startswith("@"):
            fillers = self._fillers[option[1:]]
            return fillers[self._random.integers(len(fillers))]
        return option
