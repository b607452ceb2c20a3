"""Everything that decides a result, so that it can be saved, compared and asked again."""

from dataclasses import dataclass, field

import pandas as pd

from causeboard.knowledge import Knowledge
from causeboard.problem import Method
from causeboard.settings import Settings
from causeboard.tables.preparation import Preparation


@dataclass(frozen=True, eq=False)
class Question:
    frame: pd.DataFrame
    method: Method
    settings: Settings
    outcome: str | None = None
    knowledge: Knowledge = field(default_factory=Knowledge)
    preparation: Preparation = field(default_factory=Preparation)
    group: str | None = None
    environment: str | None = None
    seed: int = 0
    resamples: int = 0
