"""The bodies of `Memory`'s verbs. Each checks its arguments, and runs a rule of the core in a session."""
