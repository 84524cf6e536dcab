"""A memory inside an agent framework's own loop. Each module needs the extra of the same name."""
