"""From a question to a ranked block that fits a prompt."""
