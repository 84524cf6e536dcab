"""Writing files safely, for adapters and front ends."""

from heedful.shell.files import Draft, output, private, remove, replacing, require_outside, sync

__all__ = ["Draft", "output", "private", "remove", "replacing", "require_outside", "sync"]
