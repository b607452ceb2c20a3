"""Showing that an outcome causes nothing, which spares the search for the graph around it."""

from functools import cache, partial
from itertools import permutations

from causeboard.graphs.direction import INDEPENDENT, Bars, dependence, misfits
from causeboard.graphs.family import members
from causeboard.graphs.reversal import margin
from causeboard.graphs.rivals import LEAD
from causeboard.graphs.score import Scores


def is_sink(scores: Scores, outcome: int, linked: int) -> bool:
    """Whether each `linked` column meets another in a collider at the outcome, and nothing speaks against that.

    Two causes that the other columns keep apart become dependent once the outcome is known. An effect and
    any other column linked to the outcome are dependent until then.
    """
    bars = Bars.at(scores.features.rows)
    neighbours = cache(partial(scores.drivers, without=1 << outcome))

    def collide(first: int, second: int) -> bool:
        if neighbours(first) >> second & 1 or neighbours(second) >> first & 1:
            return False
        apart = max(dependence(scores, second, first, neighbours(first)), 0)
        together = dependence(scores, second, first, neighbours(first) | linked & ~(1 << first) | 1 << outcome)
        return apart < scores.edge_cost - LEAD and together > bars.dependent + apart

    arms = 0
    for column in members(linked):
        if not arms >> column & 1:
            partner = next((other for other in members(linked ^ 1 << column) if collide(column, other)), None)
            if partner is None:
                return False
            arms |= 1 << column | 1 << partner
    return _fits(scores, outcome, linked, bars) and not _related_through_another(scores, outcome, linked)


def _fits(scores: Scores, outcome: int, linked: int, bars: Bars) -> bool:
    if max(misfits(scores.given(outcome, linked)).values()) > bars.fit / 2:
        return False
    return all(margin(scores, each, outcome, linked ^ 1 << each).fit > -bars.fit for each in members(linked))


def _related_through_another(scores: Scores, outcome: int, linked: int) -> bool:
    """A cause of a column that shares a hidden cause with the outcome matters only once that column is known."""
    return any(
        dependence(scores, start, outcome, linked ^ 1 << middle) < INDEPENDENT
        for start, middle in permutations(members(linked), 2)
    )
