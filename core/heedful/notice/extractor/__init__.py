"""The built-in extractor: statements from English conversation, with no LLM and no download."""

from collections.abc import Sequence

from heedful.notice.extraction import Conversation, Statement


class BuiltinExtractor:
    """Rules and two small networks. It is deterministic, and keeps nothing between calls."""

    def extract(self, conversation: Conversation) -> Sequence[Statement]:
        """The statements of the new turns, in the order in which they were said."""
        from heedful.notice.extractor.pipeline import extract  # Its patterns are slow to compile.

        return extract(conversation)
