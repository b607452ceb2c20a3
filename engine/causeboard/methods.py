"""Every method, by name. To add one, write a module that defines `METHODS` and list it here."""

from functools import cache
from importlib import import_module

from causeboard.errors import unknown
from causeboard.problem import Method

_MODULES = {"causes": ("oss", "icp"), "graph": ("kiko_plus", "published.kiko", "published.anm")}
_PACKAGES = {"causes": "causeboard.causes", "graph": "causeboard.graphs"}


@cache
def methods(question: str) -> dict[str, Method]:
    """The methods that answer "causes" or "graph", the default first."""
    modules = (import_module(f"{_PACKAGES[question]}.{name}") for name in _MODULES[question])
    return {method.name: method for module in modules for method in module.METHODS}


def method_named(question: str, name: str) -> Method:
    if name not in methods(question):
        raise unknown("method", name, methods(question))
    return methods(question)[name]
