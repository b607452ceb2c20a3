"""What the worker processes run. Nothing here imports Streamlit."""

from typing import Any

import pandas as pd

from causeboard.api import answer
from causeboard.export.layout import layout
from causeboard.progress import ProgressCallback
from causeboard.question import Question
from causeboard.results.result import Result
from causeboard_app.datasets import example

OPENING_EXAMPLE, OPENING_QUESTION = "penguins", "causes"


def fit(question: Question, callback: ProgressCallback) -> Result:
    """The answer, already laid out, since a large graph takes seconds to lay out."""
    result = answer(question, callback)
    callback(1, "Laying out the graph")
    layout(result)
    return result


def repeat_model(arguments: dict[str, Any], callback: ProgressCallback) -> pd.DataFrame:
    from causeboard.simulation.sweep import sweep

    return sweep(**arguments, progress=callback)


def warm_up(callback: ProgressCallback) -> None:
    """Ask both questions once, so that the user's first run pays for no imports."""
    dataset = example(OPENING_EXAMPLE)
    for kind in ("causes", "graph"):
        fit(dataset.question(kind), callback)
