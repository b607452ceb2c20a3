"""Telling an outcome's causes from its effects.

Partialling out every other column finds the outcome's Markov blanket: its causes, its effects and their other
causes. A graph search on those few columns sorts them. The causes are then estimated again without the effects,
because conditioning on an effect distorts every θ.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from causeboard.causes.batches import FEWEST_DRAWS, batch_count, batch_estimates
from causeboard.causes.estimate import Estimator
from causeboard.causes.oss import OssSettings
from causeboard.causes.partialling import Estimate
from causeboard.errors import listed
from causeboard.graphs import kiko_plus
from causeboard.graphs.assess import PARENT_LEVEL
from causeboard.problem import Findings, Problem
from causeboard.progress import Progress
from causeboard.stats.columns import Columns
from causeboard.stats.row_order import SERIES_NOTE

_MOST_NEIGHBOURS = 25
_GRAPH_SETTINGS = kiko_plus.KikoPlusSettings(search_rows=3000)


@dataclass(frozen=True)
class _Verdict:
    estimate: Estimate
    role: str
    reason: str
    via: str = ""
    parent: bool = False


def find_roles(problem: Problem[OssSettings]) -> Findings:
    return _Roles(problem).findings()


class _Roles:
    def __init__(self, problem: Problem[OssSettings]) -> None:
        self.problem, self.outcome, self.names = problem, problem.outcome, problem.table.names
        self.columns = Columns(problem.table)
        self.others = [column for column in range(len(self.names)) if column != self.outcome]
        self.notes = [SERIES_NOTE] * self.columns.series
        self.graph_notes: tuple[str, ...] = ()
        self.may_cause = problem.constraints.allowed[:, self.outcome]
        self.may_follow = problem.constraints.allowed[self.outcome].copy()
        if problem.settings.outcome_is_last:
            self.may_follow &= problem.constraints.before[self.outcome]

    def findings(self) -> Findings:
        progress = self.problem.progress
        settled = not self.may_follow.any()
        blanket, drivers = self._estimate(self.outcome, self.others, progress.part(0, 1 if settled else 0.4))
        verdicts = {
            column: self._unsorted(column, blanket[column], column in drivers) for column in self.others
        }
        if not settled and (neighbours := self._neighbours(blanket, drivers)):
            verdicts |= self._sorted(neighbours, blanket, progress.part(0.4, 1))
        return self._collected(verdicts)

    def _estimate(
        self, target: int, candidates: list[int], progress: Progress, wanted: list[int] | None = None
    ) -> tuple[dict[int, Estimate], list[int]]:
        settings, wanted = self.problem.settings, candidates if wanted is None else wanted
        estimator = Estimator(self.columns, target, candidates, settings, self.problem.seed, progress)
        if estimator.sparse and settings.learner != "lasso":
            self.notes.append(
                "There are few rows for this many columns, so the lasso chose each column's controls."
            )
        found = (
            batch_estimates(estimator, wanted)
            if settings.inference == "batches"
            else estimator.estimates(wanted)
        )
        strong = [column for column in wanted if found[column].link.p_value < 0.05 / len(self.others)]
        return found, sorted({*strong, *estimator.drivers})

    def _unsorted(self, column: int, estimate: Estimate, parent: bool) -> _Verdict:
        """The role that a link would have on knowledge alone."""
        if self.may_follow[column]:
            role, reason = ("open", "undecided") if self.may_cause[column] else ("effect", "knowledge")
            return _Verdict(estimate, role, reason)
        if not self.may_cause[column]:
            return _Verdict(estimate, "none", "knowledge")
        stated = not self.problem.constraints.allowed[self.outcome, column]
        return _Verdict(estimate, "cause", "knowledge" if stated else "assumed", parent=parent)

    def _neighbours(self, blanket: dict[int, Estimate], drivers: list[int]) -> list[int]:
        required = self.problem.constraints.required
        stated = {
            column
            for column in self.others
            if required[column, self.outcome] or required[self.outcome, column]
        }
        likely = [
            c
            for c in self.others
            if c in drivers or blanket[c].link.p_value < min(PARENT_LEVEL, 0.5 / len(self.others))
        ]
        return sorted(stated.union(sorted(likely, key=lambda c: blanket[c].link.p_value)[:_MOST_NEIGHBOURS]))

    def _surroundings(self, neighbours: list[int]) -> list[int]:
        """The neighbours, and as many of the columns most correlated with any of them as there is room for."""
        near = np.concatenate([self.columns.straight(column) for column in [self.outcome, *neighbours]])
        rest = [column for column in self.others if column not in neighbours]
        rest.sort(key=lambda column: -np.abs(near @ self.columns.straight(column).T).max(initial=0))
        return sorted(neighbours + rest[: max(_MOST_NEIGHBOURS - len(neighbours), 0)])

    def _sorted(
        self, neighbours: list[int], blanket: dict[int, Estimate], progress: Progress
    ) -> dict[int, _Verdict]:
        outcome = self.outcome
        edges, order = self._graph(neighbours, progress.part(0, 0.2))
        reasons = {
            edge["reason"]
            for pair, edge in edges.items()
            if outcome in pair and edge["parent"] and (edge["reason"], pair[1]) != ("collider", outcome)
        }
        if reasons - {"fit", "knowledge"} and len(wider := self._surroundings(neighbours)) > len(neighbours):
            # Directions that rest on the graph's shape need the neighbours' own causes in it.
            edges, order = self._graph(wider, progress.part(0.2, 0.5))
        earlier = order[: order.index(outcome)]
        causes, drivers = self._estimate(outcome, earlier, progress.part(0.5, 0.7))
        verdicts = {}
        for column in earlier:
            verdict = self._unsorted(column, causes[column], column in drivers)
            if (column, outcome) not in edges:
                verdict = replace(verdict, role="none", reason="knowledge")
            elif verdict.role == "open":
                edge = edges[column, outcome]
                role = "cause" if edge["direction"] == "firm" else "open"
                verdict = _Verdict(causes[column], role, edge["reason"], parent=column in drivers)
            verdicts[column] = verdict

        def is_link(source: int, target: int) -> bool:
            edge = edges.get((source, target))
            return edge is not None and (
                edge["required"] or (edge["parent"] and edge["p_value"] < PARENT_LEVEL)
            )

        later = order[order.index(outcome) + 1 :]
        shared: dict[int, _Verdict] = {}
        for done, column in enumerate(later):
            if (outcome, column) not in edges:
                verdicts[column] = _Verdict(blanket[column], "none", "knowledge")
                continue
            parents = [other for other in order if other == outcome or is_link(other, column)]
            strangers = [
                o for o in parents if o != outcome and not is_link(o, outcome) and not is_link(outcome, o)
            ]
            wanted = [outcome, *strangers] if is_link(outcome, column) else [outcome]
            found, _ = self._estimate(column, parents, progress.at(0.7 + 0.3 * done / len(later)), wanted)
            edge = edges[outcome, column]
            verdicts[column] = _Verdict(
                found[outcome], "effect" if edge["direction"] == "firm" else "open", edge["reason"]
            )
            for other in wanted[1:]:
                weaker = max(found[other].link.p_value, found[outcome].link.p_value)
                if other not in shared or weaker < shared[other].estimate.link.p_value:
                    estimate = replace(found[other], link=found[other].link._replace(p_value=weaker))
                    shared[other] = _Verdict(
                        estimate, "co-parent", edges[other, column]["reason"], self.names[column]
                    )
        return verdicts | shared

    def _graph(
        self, neighbours: list[int], progress: Progress
    ) -> tuple[dict[tuple[int, int], dict], list[int]]:
        """KIKO+ on the outcome and its neighbours, by position in the whole table."""
        problem, chosen = self.problem, [*neighbours, self.outcome]
        constraints = problem.constraints.among(chosen)
        constraints.allowed[-1] = self.may_follow[chosen]
        graph = kiko_plus.fit(
            Problem(problem.table.select(chosen), constraints, _GRAPH_SETTINGS, problem.seed, progress)
        )
        self.graph_notes = graph.notes
        place = {self.names[column]: column for column in chosen}
        edges = {
            (place[edge["source"]], place[edge["target"]]): edge for edge in graph.evidence.to_dict("records")
        }
        return edges, [place[name] for name in graph.order]

    def _collected(self, verdicts: dict[int, _Verdict]) -> Findings:
        required, outcome = self.problem.constraints.required, self.outcome
        rows, ruled_out, idle = [], [], []
        for column in self.others:
            verdict, name = verdicts[column], self.names[column]
            link, stated = verdict.estimate.link, bool(required[column, outcome] or required[outcome, column])
            if verdict.role == "none":
                ruled_out += [name] * (link.p_value < 0.05 / len(self.others))
                link = link._replace(p_value=1.0)
            idle += [name] * (stated and link.p_value > 0.05)
            extras = {
                "largest_effect": verdict.estimate.largest_effect,
                "required": stated,
                "parent": verdict.parent,
            }
            rows.append(
                {
                    "variable": name,
                    "role": verdict.role,
                    **link._asdict(),
                    "reason": verdict.reason,
                    "via": verdict.via,
                }
                | extras
            )
        for names, claim in (
            (ruled_out, "a link, which you ruled out"),
            (idle, "no link, though you required one"),
        ):
            if names:
                self.notes.append(
                    f"Conflict with what you stated: between '{self.names[outcome]}' and {listed(names)} the data show {claim}."
                )
        settings = self.problem.settings
        batches = batch_count(self.columns, settings.batches) if settings.inference == "batches" else 0
        if 0 < batches < settings.batches:
            self.notes.append(f"There are rows enough for {batches} batches, not {settings.batches}.")
        size = batches if batches >= FEWEST_DRAWS else None
        draws = np.array([verdicts[column].estimate.draws[:size] for column in self.others]).T
        details = {"theta_draws": draws, "theta_batches": np.array(size is not None)}
        return Findings(
            pd.DataFrame(rows), details=details, notes=tuple(dict.fromkeys([*self.notes, *self.graph_notes]))
        )
