"""Causal discovery for tables: `find_causes` for one column, `find_graph` for all of them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from causeboard.api import find_causes, find_graph
    from causeboard.errors import Cancelled, CauseboardError
    from causeboard.export.archive import load
    from causeboard.knowledge import Knowledge
    from causeboard.tables.preparation import Preparation
    from causeboard.tables.read import read_table

__all__ = [
    "Cancelled",
    "CauseboardError",
    "Knowledge",
    "Preparation",
    "find_causes",
    "find_graph",
    "load",
    "read_table",
]

# Each name is imported on first use, so that importing the package costs nothing.
_HOMES = {
    "Cancelled": "errors",
    "CauseboardError": "errors",
    "Knowledge": "knowledge",
    "Preparation": "tables.preparation",
    "find_causes": "api",
    "find_graph": "api",
    "load": "export.archive",
    "read_table": "tables.read",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'causeboard' has no attribute {name!r}")
    return getattr(import_module(f"causeboard.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
