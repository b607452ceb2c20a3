"""A model from its text. Presets and random models are written as text too, so all three can be edited."""

import re
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter

from causeboard.errors import CauseboardError, unknown
from causeboard.simulation.expression import names_in
from causeboard.simulation.functions import FUNCTIONS, NOISES
from causeboard.simulation.model import BASELINE, ENVIRONMENT, Equation, Model, on_line
from causeboard.simulation.syntax import NAME, parse_expression

MOST_CHARACTERS = 2_000_000
MOST_COLUMNS = 2_500
MOST_ENVIRONMENTS = 50

SYNTAX = (
    "One column a line, in any order: `y = 2*x + tanh(z) + normal(0, 0.3)`. `hidden h = …` is left out of "
    "the data. A line `[name]` starts an environment, whose equations replace those above it. "
    "`#` starts a comment. Operators: `+ - * / ^`. `pi` is π. "
    f"Noise: {', '.join(f'`{noise.usage}`' for noise in NOISES.values())}. "
    f"Functions: {', '.join(f'`{function.usage}`' for function in FUNCTIONS.values())}."
)
"""The rules in Markdown, for a line of help beside an editor."""

_EQUATION = re.compile(rf"(hidden\s+)?({NAME})\s*(?::=|=|<-|~)(.*)")
_BEFORE_COMMENT = re.compile(r"(?:`[^`]*`|[^#])*")


def parse(text: str) -> Model:
    """The model that `text` describes; see `SYNTAX`. An error names its line."""
    if len(text) > MOST_CHARACTERS:
        raise CauseboardError(f"The equations are longer than {MOST_CHARACTERS:,} characters. Shorten them.")
    environments: dict[str, dict[str, Equation]] = {BASELINE: {}}
    hidden: set[str] = set()
    for number, line in _lines(text):
        with on_line(number):
            if line.startswith("[") and line.endswith("]"):
                _start_environment(environments, line[1:-1].strip())
            else:
                _add_equation(environments, hidden, line, number)
    if not set(environments[BASELINE]) - hidden:
        raise CauseboardError("The model has no column to show. Write one a line, as in x = normal(0, 1).")
    if len(environments) > 1 and ENVIRONMENT in environments[BASELINE]:
        with on_line(environments[BASELINE][ENVIRONMENT].line):
            raise CauseboardError(f"'{ENVIRONMENT}' is the column that names the environments. Rename yours.")
    return Model(text, environments, frozenset(hidden), _causal_order(environments))


def _lines(text: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(text.removeprefix("\ufeff").splitlines(), 1):
        if code := _BEFORE_COMMENT.findall(line)[0].strip().removesuffix(";"):
            yield number, code


def _start_environment(environments: dict[str, dict[str, Equation]], name: str) -> None:
    if not name or name in environments:
        raise CauseboardError(f"Each environment needs a name of its own, other than '{BASELINE}'.")
    if len(environments) >= MOST_ENVIRONMENTS:
        raise CauseboardError(f"A model has at most {MOST_ENVIRONMENTS} environments.")
    environments[name] = {}


def _add_equation(environments: dict[str, dict[str, Equation]], hidden: set[str], line: str, number: int) -> None:
    found = _EQUATION.fullmatch(line)
    if not found:
        raise CauseboardError("Write name = expression. A name with spaces goes between backticks.")
    if found[2] == "pi":
        raise CauseboardError("pi is the number 3.14…. Write `pi` between backticks to use it as a name.")
    name, current = found[2].strip("`"), next(reversed(environments.values()))
    if name in current:
        raise CauseboardError(f"'{name}' is already defined on line {current[name].line}. Keep one of them.")
    if len(environments) > 1 and name not in environments[BASELINE]:
        raise CauseboardError(f"Define '{name}' above the first environment, before changing it in one.")
    if len(current) >= MOST_COLUMNS:
        raise CauseboardError(f"A model has at most {MOST_COLUMNS:,} columns.")
    current[name] = Equation(parse_expression(found[3]), number)
    if found[1]:
        hidden.add(name)


def _causal_order(environments: dict[str, dict[str, Equation]]) -> tuple[str, ...]:
    baseline = environments[BASELINE]
    sorter: TopologicalSorter[str] = TopologicalSorter()
    for equations in environments.values():
        for name, equation in equations.items():
            causes = names_in(equation.expression)
            if undefined := [cause for cause in causes if cause not in baseline]:
                with on_line(equation.line):
                    raise unknown("column", undefined[0], baseline)
            sorter.add(name, *causes)
    try:
        return tuple(sorter.static_order())
    except CycleError as error:
        cycle = error.args[1]
        closing = (each[cycle[1]] for each in environments.values() if cycle[1] in each)
        with on_line(next(each.line for each in closing if cycle[0] in names_in(each.expression))):
            steps = " → ".join(f"'{name}'" for name in cycle)
            raise CauseboardError(f"The equations form a cycle: {steps}. Remove one step of it.") from None
