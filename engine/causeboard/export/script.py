"""Copy as Python: a script that asks the same question again. Every name in it is a quoted literal."""

from inspect import signature
from pprint import pformat
from textwrap import indent
from typing import Any

import pandas as pd

from causeboard.export.archive import SUFFIX, SavedRegressor
from causeboard.results.result import Reading, Result
from causeboard.tables.origin import origin


def script(result: Result, reading: Reading) -> str:
    question = result.question
    imports, loading = _loading(question.frame)
    arguments = {"method": repr(result.method)}
    for name, value in result.settings.items():
        if isinstance(value, SavedRegressor):
            loading.append(f"{name} = ...  # Put your regressor here. It was {repr(value)!r}.")
            arguments[name] = name
        elif hasattr(value, "fit"):
            arguments[name] = _regressor(value, imports)
        elif value != question.settings.declared()[name].default:
            arguments[name] = repr(value)
    for name, choices in (("knowledge", question.knowledge), ("preparation", question.preparation)):
        if stated := {key: pformat(value, compact=True) for key, value in choices.to_dict().items() if value}:
            arguments[name] = _call(f"cb.{type(choices).__name__}", [], stated)
    optional = {"group": question.group, "environment": question.environment, "resamples": question.resamples}
    arguments |= {name: repr(value) for name, value in optional.items() if value} | {"seed": str(question.seed)}
    if question.outcome is None:
        fitting, shown = _call("cb.find_graph", ["frame"], arguments), "edges"
    else:
        fitting, shown = _call("cb.find_causes", ["frame", repr(question.outcome)], arguments), "table"
    chosen = result.reading(**reading).items()
    read = ", ".join(f"{name}={value!r}" for name, value in chosen if name != "gap" or result.uses_gap)
    lines = ["import causeboard as cb", *sorted(imports), "", *loading, f"result = {fitting}"]
    return "\n".join([*lines, f"print(result.summary({read}))", f"print(result.{shown}({read}).to_string())", ""])


def _loading(frame: pd.DataFrame) -> tuple[set[str], list[str]]:
    """The imports and the lines that make `frame` again."""
    if simulation := frame.attrs.get("simulation"):
        options = {key: repr(simulation[key]) for key in ("rows", "seed", "standardise") if key in simulation}
        equations = "\n".join(map(repr, str(simulation["equations"]).splitlines(keepends=True)))
        lines = [f"model = {_call('parse', [equations], {})}", f"frame = {_call('model.sample', [], options)}.frame"]
        return {"from causeboard.simulation.equations import parse"}, lines
    if example := frame.attrs.get("example"):
        return {"from causeboard_assets import EXAMPLES"}, [f"frame = cb.read_table(EXAMPLES[{example!r}].path)"]
    if (read := origin(frame)).name:
        options = {name: repr(value) for name, value in read.options.items() if name.isidentifier()}
        lines = [
            f"frame = {_call('cb.read_table', [repr(read.name)], options)}",
            f'assert frame.shape == {frame.shape}, "This is not the table that was analysed."',
        ]
        return set(), lines
    return set(), [
        "# The data came from no file. Save the analysis under this name, or put your own frame here.",
        f"frame = cb.load('analysis{SUFFIX}').question.frame",
    ]


def _regressor(value: Any, imports: set[str]) -> str:
    """A regressor as the call that makes it. scikit-learn's own repr shortens long ones."""
    if isinstance(value, list | tuple):
        items = "".join(f"{_regressor(item, imports)}, " for item in value)
        return f"[{items}]" if isinstance(value, list) else f"({items})"
    if not hasattr(value, "get_params"):
        return "float('nan')" if isinstance(value, float) and pd.isna(value) else repr(value)
    kind = type(value)
    imports.add(f"from {kind.__module__.partition('._')[0]} import {kind.__name__}")
    defaults = {name: each.default for name, each in signature(kind).parameters.items()}
    given = value.get_params(deep=False).items()
    changed = {name: _regressor(each, imports) for name, each in given if repr(each) != repr(defaults.get(name))}
    return _call(kind.__name__, [], changed)


def _call(function: str, positional: list[str], keywords: dict[str, str]) -> str:
    arguments = [*positional, *(f"{name}={value}" for name, value in keywords.items())]
    if len(short := ", ".join(arguments)) <= 70 and "\n" not in short:
        return f"{function}({short})"
    return f"{function}(\n" + indent("".join(f"{argument},\n" for argument in arguments), "    ") + ")"
