"""Keeps a process's copy of a memory level with the stored log, and appends to that log."""
