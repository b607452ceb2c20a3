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


def slopes(expression: Expression) -> dict[str, float]:
    """For each column read, how much the mean rises for one unit of it; NaN unless that is a constant."""
    if not isinstance(expression, Call):
        return {expression: 1.0} if isinstance(expression, str) else {}
    parts = [slopes(argument) for argument in expression.arguments]
    weights = [nan] * len(parts)
    if expression.name == "+":
        weights = [1.0] * len(parts)
    elif expression.name == "*" and sum(map(bool, parts)) == 1:
        others = (factor for factor, part in zip(expression.arguments, parts, strict=True) if not part)
        weights = [prod(map(_constant, others))] * len(parts)
    elif expression.name in NOISES and NOISES[expression.name].centred_on_first:
        weights = [float(position == 0) for position in range(len(parts))]
    total: dict[str, float] = {}
    for weight, part in zip(weights, parts, strict=True):
        for name, slope in part.items():
            # A column that only sets the spread of a noise adds nothing to the mean, however it enters.
            total[name] = total.get(name, 0.0) + (weight * slope if weight else 0.0)
    return total


def _constant(expression: Expression) -> float:
    """The value of an expression that reads no column and draws no noise; otherwise NaN."""
    if isinstance(expression, float):
        return expression
    for node in _nodes(expression):
        if isinstance(node, str) or (isinstance(node, Call) and node.name in NOISES):
            return nan
    return float(evaluate(expression, {}, 1, np.random.default_rng(0))[0])
