"""One line of text to an expression, by recursive descent. Python never sees the text."""

import re
from math import isfinite, pi

from causeboard.errors import CauseboardError, unknown
from causeboard.simulation.expression import Call, Expression
from causeboard.simulation.functions import FUNCTIONS, NOISES

MOST_TOKENS = 10_000
MOST_DEPTH = 40
NAME = r"[^\W\d]\w*|`[^`]+`"
"""A word, or anything between backticks."""

_NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_TOKEN = re.compile(rf"{_NUMBER}|{NAME}|\S")
_SPELLINGS = {"**": "^", "−": "-", "–": "-", "×": "*", "·": "*", "÷": "/", "²": "^2", "³": "^3"}
_RESPELLED = re.compile("`[^`]+`|" + "|".join(map(re.escape, _SPELLINGS)))
_END = ""


def parse_expression(text: str) -> Expression:
    tokens = _TOKEN.findall(_RESPELLED.sub(lambda found: _SPELLINGS.get(found[0], found[0]), text))
    if len(tokens) > MOST_TOKENS:
        raise CauseboardError(f"The expression is longer than {MOST_TOKENS:,} symbols. Shorten it.")
    reader = _Reader(tokens)
    expression = reader.sum(0)
    reader.expect(_END)
    return expression


def _negative(expression: Expression) -> Expression:
    return -expression if isinstance(expression, float) else Call("*", (-1.0, expression))


class _Reader:
    """Each rule takes the depth of nesting. Sums and products are flat, so a long one is not deep."""

    def __init__(self, tokens: list[str]) -> None:
        self._left = [_END, *reversed(tokens)]

    def sum(self, depth: int) -> Expression:
        terms = [self._product(depth)]
        while sign := self._take("+", "-"):
            term = self._product(depth)
            terms.append(term if sign == "+" else _negative(term))
        return terms[0] if len(terms) == 1 else Call("+", tuple(terms))

    def expect(self, token: str) -> None:
        found = self._left[-1]
        if found == token:
            self._left.pop()
        elif found == _END:
            raise CauseboardError(f"A '{token}' is missing.")
        elif found == ",":
            raise CauseboardError("A ',' stands outside a function. Write decimals with a point, as in 0.5.")
        elif re.fullmatch(rf"{_NUMBER}|{NAME}|\(", found):
            raise CauseboardError(f"An operator is missing before '{found}'. Write a product as 2*x.")
        else:
            raise CauseboardError(f"'{found}' is not allowed here. The operators are + - * / and ^.")

    def _take(self, *tokens: str) -> str:
        return self._left.pop() if self._left[-1] in tokens else ""

    def _product(self, depth: int) -> Expression:
        factors = [self._power(depth)]
        while operator := self._take("*", "/"):
            factor = self._power(depth)
            factors.append(factor if operator == "*" else Call("1/", (factor,)))
        return factors[0] if len(factors) == 1 else Call("*", tuple(factors))

    def _power(self, depth: int) -> Expression:
        if depth > MOST_DEPTH:
            raise CauseboardError(f"The expression is nested more than {MOST_DEPTH} deep. Split it up.")
        if sign := self._take("+", "-"):
            operand = self._power(depth + 1)
            return operand if sign == "+" else _negative(operand)
        base = self._atom(depth)
        return Call("^", (base, self._power(depth + 1))) if self._take("^") else base

    def _atom(self, depth: int) -> Expression:
        token = self._left.pop()
        if token == "(":
            inner = self.sum(depth + 1)
            self.expect(")")
            return inner
        if re.fullmatch(_NUMBER, token):
            if not isfinite(float(token)):
                raise CauseboardError(f"The number {token[:20]} is too large.")
            return float(token)
        if token == "pi":
            return pi
        if re.fullmatch(NAME, token):
            return self._call(token, depth) if self._take("(") else token.strip("`")
        found = f"'{token}'" if token else "the end of the line"
        raise CauseboardError(f"A number, a name or '(' should stand in place of {found}.")

    def _call(self, name: str, depth: int) -> Call:
        if name not in FUNCTIONS and name not in NOISES:
            raise unknown("function", name, [*NOISES, *FUNCTIONS])
        arguments = [] if self._left[-1] == ")" else [self.sum(depth + 1)]
        while self._take(","):
            arguments.append(self.sum(depth + 1))
        self.expect(")")
        _check_arguments(name, arguments)
        return Call(name, tuple(arguments))


def _check_arguments(name: str, arguments: list[Expression]) -> None:
    if name in NOISES:
        # Half of the arguments would be ambiguous: normal(0.3) could be a mean or a spread.
        usage, fits = NOISES[name].usage, len(arguments) in (0, len(NOISES[name].defaults))
    else:
        function = FUNCTIONS[name]
        usage, fits = function.usage, function.fewest <= len(arguments) <= function.most
        if fits and function.numbered:
            number = arguments[0]
            if not (isinstance(number, float) and number.is_integer() and number >= 0):
                raise CauseboardError(f"The first argument of {usage} must be a whole number from 0 up.")
    if not fits:
        raise CauseboardError(f"Write {usage}; {len(arguments)} is the wrong number of arguments.")
