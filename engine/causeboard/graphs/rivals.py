"""Whether a graph with one arrow turned round explains the data about as well.

A collider or a forced arrow is read off the one graph that won. In a dense or a small table many graphs nearly win,
and what differs between them is not known.
"""

from causeboard.graphs.family import members
from causeboard.graphs.search import OrderSearch

LEAD = 3.0
"""Nats by which a graph must beat a rival for their difference to count: odds of 20 to 1."""


def has_rival(search: OrderSearch, order: list[int], source: int, target: int) -> bool:
    """Turn the edge, and let its ends and then their neighbours find their best places while it stays turned."""
    turned = search.putting_first(target, source)
    rival = turned.legal(search.turned(order, source, target))
    if rival is None:
        return False
    for column in (source, target):
        turned.move(rival, column)
    bar, parents = search.total(order) - LEAD, search.parents(rival)
    children = [column for column in rival if parents[column] & (1 << source | 1 << target)]
    for column in dict.fromkeys([*members(parents[source] | parents[target]), *children]):
        if search.total(rival) > bar:
            return True
        turned.move(rival, column)
    return search.total(rival) > bar
