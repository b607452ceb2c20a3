"""Orthogonal structure search (Raj et al.): partial the other columns out of each candidate and the outcome."""

from dataclasses import dataclass, replace
from typing import Any

from causeboard.problem import Findings, Method, Problem
from causeboard.settings import Setting, Settings, setting


@dataclass(frozen=True)
class OssSettings(Settings):
    outcome_is_last: bool = setting(
        False,
        "The outcome causes no other column",
        "True if the outcome was measured after everything else. Otherwise causes are told from effects by the data.",
    )
    learner: str = setting(
        "auto",
        "Learner",
        "How the other columns are accounted for. Only 'auto' also finds causes whose effect is curved.",
        choices=("auto", "linear", "lasso", "kernel-ridge", "boosting"),
        takes_regressor=True,
    )
    inference: str = setting(
        "cross-fit",
        "Test",
        "'cross-fit' tests all rows at once. 'batches' is the paper's test of θ estimates from disjoint batches.",
        choices=("cross-fit", "batches"),
    )
    folds: int = setting(5, "Folds", "Each fold is predicted by a learner trained on the others.", low=2, high=20)
    repeats: int = setting(1, "Repeats", "How many random splits into folds to take the median over.", low=1, high=100)
    batches: int = setting(
        50, "Batches", "How many batches the 'batches' test uses, if there are rows enough.", low=3, high=1000
    )
    regularisation: float = setting(
        1.0,
        "Regularisation",
        "The ridge penalty on standardised columns. For the lasso, a multiple of its usual penalty.",
        low=1e-6,
        high=1e4,
    )


def _published(name: str, default: Any) -> Any:
    declared: Setting = replace(OssSettings.declared()[name], default=default)
    return setting(**vars(declared))


@dataclass(frozen=True)
class PublishedOssSettings(OssSettings):
    outcome_is_last: bool = _published("outcome_is_last", True)
    learner: str = _published("learner", "linear")
    inference: str = _published("inference", "batches")


def fit(problem: Problem[OssSettings]) -> Findings:
    from causeboard.causes.roles import Roles

    return Roles(problem).findings()


METHODS = (
    Method(
        "oss",
        "OSS",
        "Finds straight and curved causes, and tells them from the outcome's effects.",
        "causes",
        OssSettings,
        fit,
        most_columns=5000,
    ),
    Method(
        "oss-published",
        "OSS as published",
        "The paper's procedure. It assumes straight-line effects, and that the outcome causes nothing.",
        "causes",
        PublishedOssSettings,
        fit,
        most_columns=5000,
        correction="none",
    ),
)
