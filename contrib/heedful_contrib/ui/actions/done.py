"""What an action answers."""

import msgspec


class Offer(msgspec.Struct, frozen=True):
    """A button with this *label*, which runs *action* on the suggestion or fact *id*."""

    label: str
    action: str
    id: int


class Done(msgspec.Struct, frozen=True):
    """What to tell the person, and what to *offer* next.

    *reopens* is the suggestion that Undo would bring back, and *selects* one that has come back.
    """

    message: str
    reopens: int | None = None
    offer: Offer | None = None
    selects: int | None = None
