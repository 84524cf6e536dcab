"""A memory as a LangGraph store."""

import heedful

try:
    from heedful_contrib.langgraph.store import HeedfulStore
except ModuleNotFoundError as error:
    raise heedful.missing_extra("langgraph", "The LangGraph store") from error

__all__ = ["HeedfulStore"]
