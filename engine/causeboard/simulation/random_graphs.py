"""Random acyclic graphs, as each node's list of parents. A parent always has the lower number."""

from math import comb

import numpy as np


def erdos_renyi(nodes: int, edges: int, generator: np.random.Generator) -> list[list[int]]:
    """Exactly `edges` edges, or all that fit, with every pair as likely as any other."""
    children, parents = np.tril_indices(nodes, -1)
    graph: list[list[int]] = [[] for _ in range(nodes)]
    for pair in np.sort(generator.choice(len(children), min(edges, len(children)), replace=False)):
        graph[children[pair]].append(int(parents[pair]))
    return graph


def scale_free(nodes: int, edges: int, generator: np.random.Generator) -> list[list[int]]:
    """As many edges, by preferential attachment: a few early nodes become causes of many."""
    left = min(edges, comb(nodes, 2))
    degrees = np.ones(nodes)
    graph: list[list[int]] = [[]]
    for child in range(1, nodes):
        room_later = comb(nodes, 2) - comb(child + 1, 2)
        share = int(left / (nodes - child) + generator.random())
        count = min(child, left, max(share, left - room_later))
        chosen = generator.choice(child, count, replace=False, p=degrees[:child] / degrees[:child].sum())
        degrees[chosen] += 1
        degrees[child] = max(count, 1)
        graph.append(sorted(chosen.tolist()))
        left -= count
    return graph


GRAPHS = {"erdos-renyi": erdos_renyi, "scale-free": scale_free}
