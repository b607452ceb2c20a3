"""Telling an outcome's causes from its effects.

Partialling out every other column finds the outcome's Markov blanket: its causes, its effects and their other
causes. A graph search on those few columns sorts them. The causes are then estimated again without the effects,
because conditioning on an effect distorts every θ.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from causeboard.causes.batches import FEWEST_DRAWS, batch_count, batch_estimates
from causeboard.causes.estimate import Estimate, Estimator
from causeboard.causes.neighbourhood import MOST_COLUMNS, Neighbourhood, neighbourhood
from causeboard.causes.oss import OssSettings
from causeboard.causes.screening import SCREEN_ROWS
from causeboard.errors import listed
from causeboard.graphs.assess import PARENT_LEVEL
from causeboard.graphs.sample import sample_notes
from causeboard.problem import Findings, Problem
from causeboard.progress import Progress
from causeboard.stats.columns import Columns
from causeboard.stats.orthogonal import Link
from causeboard.stats.row_order import SERIES_NOTE

_WEAK = 0.01
"""The partial R² of a link that a sample of rows may miss."""


@dataclass(frozen=True)
class _Verdict:
    estimate: Estimate
    role: str
    reason: str
    via: str = ""

    def no_surer_than(self, p_value: float) -> "_Verdict":
        link = self.estimate.link._replace(p_value=max(self.estimate.link.p_value, p_value))
        return replace(self, estimate=replace(self.estimate, link=link))


class Roles:
    def __init__(self, problem: Problem[OssSettings]) -> None:
        self.problem, self.outcome, self.names = problem, problem.outcome, problem.table.names
        self.columns = Columns(problem.table)
        self.others = [column for column in range(len(self.names)) if column != self.outcome]
        self.notes = [SERIES_NOTE] * self.columns.series
        constraints = problem.constraints
        self.stated = constraints.required[:, self.outcome] | constraints.required[self.outcome]
        self.may_cause, self.may_follow = (constraints.allowed[:, self.outcome], constraints.allowed[self.outcome])
        if problem.settings.outcome_is_last:
            self.may_follow = self.may_follow & constraints.before[self.outcome]
        self.significant = 0.05 / len(self.others)
        """The level at which the fit itself treats a link as present, whatever α is read later."""

    def findings(self) -> Findings:
        progress, is_last = self.problem.progress, not self.may_follow.any()
        everything = self._estimator(self.outcome, self.others, progress.part(0, 1 if is_last else 0.4))
        found = self._estimates(everything, self.others)
        verdicts = {column: self._by_knowledge(column, found[column]) for column in self.others}
        parents = set(everything.drivers)
        if is_last or not (blanket := self._blanket(found, everything.drivers)):
            return self._collected(verdicts, parents)
        if causes := self._only_causes(everything, blanket, found):
            verdicts |= {column: _Verdict(found[column], "cause", "collider") for column in causes}
            self.notes += sample_notes(SCREEN_ROWS, self.problem.table.rows)
            return self._collected(verdicts, set(causes))
        graph = neighbourhood(self.problem, self.columns, blanket, self.may_follow, progress.part(0.4, 0.8))
        self.notes += graph.notes
        verdicts |= self._earlier(graph, found, progress.part(0.8, 0.9))
        verdicts |= self._later(graph, found, progress.at(0.9))
        return self._collected(verdicts, set(graph.parents(self.outcome)))

    def _estimator(
        self, target: int, candidates: list[int], progress: Progress, drivers: list[int] | None = None
    ) -> Estimator:
        return Estimator(self.columns, target, candidates, self.problem.settings, self.problem.seed, progress, drivers)

    def _estimates(self, estimator: Estimator, wanted: list[int]) -> dict[int, Estimate]:
        settings = self.problem.settings
        if not wanted:
            return {}
        if estimator.sparse and settings.learner != "lasso":
            self.notes.append("There are few rows for this many columns, so the lasso chose each column's controls.")
        return batch_estimates(estimator, wanted) if settings.inference == "batches" else estimator.estimates(wanted)

    def _by_knowledge(self, column: int, estimate: Estimate) -> _Verdict:
        """The role that a link would have before the data have their say."""
        if self.may_follow[column]:
            return _Verdict(estimate, *(("open", "undecided") if self.may_cause[column] else ("effect", "knowledge")))
        if not self.may_cause[column]:
            return _Verdict(estimate, "none", "knowledge")
        return _Verdict(
            estimate, "cause", "assumed" if self.problem.constraints.allowed[self.outcome, column] else "knowledge"
        )

    def _blanket(self, found: dict[int, Estimate], drivers: list[int]) -> list[int]:
        level = min(PARENT_LEVEL, 10 * self.significant)
        likely = [column for column in self.others if column in drivers or found[column].link.p_value < level]
        likely.sort(key=lambda column: found[column].link.p_value)
        return sorted({*likely[:MOST_COLUMNS], *np.flatnonzero(self.stated).tolist()})

    def _only_causes(self, everything: Estimator, blanket: list[int], found: dict[int, Estimate]) -> list[int]:
        """The outcome's drivers, if the data alone show that it has no effects. Links too weak to orient stay open."""
        if not (self.problem.constraints.is_empty and self.columns.independent):
            return []
        screen = everything.screen
        drivers = [column for column in screen.drivers if found[column].link.p_value < PARENT_LEVEL]
        unexplained = any(found[column].link.strength > _WEAK for column in blanket if column not in drivers)
        return drivers if drivers and not unexplained and screen.shows_only_causes(drivers) else []

    def _earlier(self, graph: Neighbourhood, found: dict[int, Estimate], progress: Progress) -> dict[int, _Verdict]:
        outcome = self.outcome
        if any(graph.has(outcome, column) for column in graph.later):
            found = self._estimates(
                self._estimator(outcome, graph.earlier, progress, graph.parents(outcome)), graph.earlier
            )
        verdicts = {column: self._by_knowledge(column, found[column]) for column in graph.earlier}
        for column, verdict in verdicts.items():
            if (edge := graph.edges.get((column, outcome))) is None:
                verdicts[column] = _Verdict(found[column], "none", "knowledge")
            elif verdict.role == "open":
                verdicts[column] = _Verdict(
                    found[column], "cause" if edge["direction"] == "firm" else "open", edge["reason"]
                )
        return verdicts

    def _later(self, graph: Neighbourhood, found: dict[int, Estimate], progress: Progress) -> dict[int, _Verdict]:
        """The columns after the outcome, and the co-parents of its effects."""
        outcome, verdicts, coparents = self.outcome, {}, []
        for column in graph.later:
            if (edge := graph.edges.get((outcome, column))) is None:
                if not self.may_follow[column]:
                    verdicts[column] = _Verdict(found[column], "none", "knowledge")
                continue
            role = "effect" if edge["direction"] == "firm" else "open"
            verdicts[column] = _Verdict(found[column], role, edge["reason"]).no_surer_than(edge["p_value"])
            if not graph.has(outcome, column):
                continue
            parents = graph.parents(column)
            strangers = [each for each in parents if role == "effect" and not graph.touches(each)]
            own = self._estimates(self._estimator(column, parents, progress, parents), [outcome, *strangers])
            verdicts[column] = _Verdict(own[outcome], role, edge["reason"])
            for other in strangers:
                verdict = _Verdict(own[other], "co-parent", graph.edges[other, column]["reason"], self.names[column])
                coparents.append((other, verdict.no_surer_than(own[outcome].link.p_value)))
        verdicts |= self._as_causes(graph, verdicts, progress)
        return verdicts | dict(sorted(coparents, key=lambda pair: -pair[1].estimate.link.p_value))

    def _as_causes(self, graph: Neighbourhood, later: dict[int, _Verdict], progress: Progress) -> dict[int, _Verdict]:
        """The analyst reads an open link's θ as the effect that it would have if the open links were causes."""
        linked = [column for column, verdict in later.items() if verdict.role == "open" and graph.touches(column)]
        given, verdicts = [*graph.parents(self.outcome), *linked], {}
        for column, found in self._estimates(self._estimator(self.outcome, given, progress, given), linked).items():
            link = found.link._replace(p_value=later[column].estimate.link.p_value)
            verdicts[column] = replace(later[column], estimate=replace(found, link=link))
        return verdicts

    def _collected(self, verdicts: dict[int, _Verdict], parents: set[int]) -> Findings:
        in_order = [verdicts[column] for column in self.others]
        links = dict(
            zip(Link._fields, map(np.array, zip(*(each.estimate.link for each in in_order), strict=True)), strict=True)
        )
        roles, p_values = np.array([verdict.role for verdict in in_order]), links["p_value"]
        names, stated = np.array(self.names, dtype=object)[self.others], self.stated[self.others]
        self._note_conflict(names[(roles == "none") & (p_values < self.significant)], "a link, which you ruled out")
        self._note_conflict(names[stated & (p_values > 0.05)], "no link, though you required one")
        evidence = pd.DataFrame(
            {
                **links,
                "p_value": np.where(roles == "none", 1.0, p_values),
                "variable": names,
                "role": roles,
                "reason": [verdict.reason for verdict in in_order],
                "via": [verdict.via for verdict in in_order],
                "largest_effect": [verdict.estimate.largest_effect for verdict in in_order],
                "required": stated,
                "parent": np.isin(self.others, list(parents)) | ((roles == "cause") & (p_values < self.significant)),
            }
        )
        settings = self.problem.settings
        batches = batch_count(self.columns, settings.batches) if settings.inference == "batches" else 0
        if 0 < batches < settings.batches:
            self.notes.append(f"There are rows enough for {batches} batches, not {settings.batches}.")
        shown = batches if batches >= FEWEST_DRAWS else None
        draws = np.array([verdict.estimate.draws[:shown] for verdict in in_order]).T
        details = {"theta_draws": draws, "theta_batches": np.array(shown is not None)}
        return Findings(evidence, details=details, notes=tuple(dict.fromkeys(self.notes)))

    def _note_conflict(self, names: np.ndarray, claim: str) -> None:
        if len(names) and not any(
            note.startswith("Conflict") and all(f"'{name}'" in note for name in names) for note in self.notes
        ):
            between = f"between '{self.names[self.outcome]}' and {listed(names)}"
            self.notes.append(f"Conflict with what you stated: {between} the data show {claim}.")
