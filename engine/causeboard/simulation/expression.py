"""The right-hand side of an equation as a tree: its values, the columns it reads and its slopes."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from math import nan, prod
from typing import Any

import numpy as np

from causeboard.errors import CauseboardError
from causeboard.simulation.functions import FUNCTIONS, NOISES, Values


@dataclass(frozen=True)
class Call:
    """An operator of `_OPERATORS`, a function or a noise, with its arguments."""

    name: str
    arguments: tuple["Expression", ...]


Expression = float | str | Call
"""A number, the name of a column, or a call."""

_OPERATORS: dict[str, Callable[..., Any]] = {"1/": np.reciprocal, "^": np.power}


def evaluate(
    expression: Expression, columns: Mapping[str, Values], rows: int, generator: np.random.Generator
) -> Values:
    """One value for each row. What has no value, such as log(−1), is NaN or infinite."""

    def value(node: Expression) -> Any:
        if not isinstance(node, Call):
            return columns[node] if isinstance(node, str) else np.float64(node)
        arguments = map(value, node.arguments)
        if node.name in ("+", "*"):
            return sum(arguments) if node.name == "+" else prod(arguments)
        if node.name in NOISES:
            return _draw(node.name, list(arguments), rows, generator)
        return (_OPERATORS.get(node.name) or FUNCTIONS[node.name].compute)(*arguments)

    with np.errstate(all="ignore"):
        return np.broadcast_to(value(expression), rows)


def _draw(name: str, arguments: list[Any], rows: int, generator: np.random.Generator) -> Values:
    noise = NOISES[name]
    try:
        return np.asarray(noise.draw(generator, *arguments, *noise.defaults[len(arguments) :], rows), float)
    except (ValueError, OverflowError) as error:
        raise CauseboardError(f"{noise.usage} was given a value out of its range ({error}).") from None


def _nodes(expression: Expression) -> Iterator[Expression]:
    yield expression
    if isinstance(expression, Call):
        for argument in expression.arguments:
            yield from _nodes(argument)


def names_in(expression: Expression) -> list[str]:
    return list(dict.fromkeys(node for node in _nodes(expression) if isinstance(node, str)))


def slope(expression: Expression, name: str) -> float:
    """How much the mean rises for one unit of the column `name`; NaN unless it is the same everywhere."""
    if not isinstance(expression, Call):
        return float(expression == name)
    involved = [name in _nodes(argument) for argument in expression.arguments]
    if not any(involved):
        return 0.0
    if expression.name == "+":
        return sum(slope(term, name) for term in expression.arguments)
    if expression.name == "*" and sum(involved) == 1:
        factors = zip(expression.arguments, involved, strict=True)
        return prod(slope(factor, name) if reads else _constant(factor) for factor, reads in factors)
    if expression.name in NOISES and NOISES[expression.name].centred_on_first:
        return slope(expression.arguments[0], name)
    return nan


def _constant(expression: Expression) -> float:
    """The value of an expression that reads no column and draws no noise; otherwise NaN."""
    for node in _nodes(expression):
        if isinstance(node, str) or (isinstance(node, Call) and node.name in NOISES):
            return nan
    return float(evaluate(expression, {}, 1, np.random.default_rng(0))[0])
