"""The rules of erasing, checking, dumping and salvaging a memory."""
