"""The models of the two papers: Raj et al. (OSS) and Assaad et al. (KIKO)."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from causeboard.simulation.equations import parse
from causeboard.simulation.model import SEED, Model
from causeboard.simulation.random_graphs import erdos_renyi


@dataclass(frozen=True)
class Preset:
    title: str
    help: str
    """Where the model is from, and what was chosen here because the paper does not say."""
    text: str | Callable[[int], str]
    rows: int
    """A number of rows at which the model makes its point in a few seconds."""
    question: str = "causes"

    def model(self, seed: int = 0) -> Model:
        """The seed matters only where the graph itself is random."""
        return parse(self.text if isinstance(self.text, str) else self.text(SEED.checked("seed", seed)))


_SQUARE = """\
X1 = normal(0, 1)
X2 = X1^2 + normal(0, 1)
Y = 1.5*X1 - 1.5*X2 + normal(0, 1)
"""

_TANH = """\
X1 = normal(0, 1)
X2 = tanh(X1) + normal(0, 0.5)
X3 = tanh(X1) + tanh(X2) + normal(0, 0.5)
X4 = tanh(X3) + normal(0, 0.5)
X5 = tanh(X2) + tanh(X4) + normal(0, 0.5)
X6 = tanh(X5) + normal(0, 0.5)
Y = X2 + X5 + normal(0, 0.5)
"""

_HIDDEN = """\
hidden H = normal(0, 1)
X1 = normal(0, 1)
X2 = X1 + H + normal(0, 1)
Y = X2 + H + normal(0, 1)

[X1 changed]
X1 = normal(1, 2)
"""

_DIAMOND = """\
w = uniform(-3, 3)
x = w^2 + uniform(-1, 1)
y = 4*sqrt(abs(w)) + uniform(-1, 1)
z = 2*sin(x) + 2*sin(y) + uniform(-1, 1)
"""

# X4 is on a branch of its own. Otherwise ICP could not accept it alone, as it does in experiment 3.
_TEN = {1: (), 2: (), 3: (1,), 4: (2,), 5: (1, 3), 6: (2, 4), 7: (3,), 8: (7,), 9: (5, 8)}
_TEN_CAUSES = (1, 4, 5, 8)
_STRAIGHT, _CURVED = "0.5*X{}", "0.5*tanh(15*X{})"


def _section_4_2(
    parents: Mapping[int, Sequence[int]], causes: Sequence[int], link: str, changed: Sequence[int] = ()
) -> str:
    """The OSS paper's recipe: θ = 5, noise of 0.3, and interventions that raise a column's noise to 0.5."""

    def equation(column: int, noise: float) -> str:
        return f"X{column} = " + " + ".join([*map(link.format, parents[column]), f"normal(0, {noise})"])

    lines = [equation(column, 0.3) for column in sorted(parents)]
    lines.append("Y = " + " + ".join([*(f"5*X{cause}" for cause in causes), "normal(0, 0.3)"]))
    lines += [f"\n[X{column} changed]\n{equation(column, 0.5)}" for column in changed]
    return "\n".join(lines) + "\n"


def oss_random_graph(variables: int, seed: int) -> str:
    """Equations with the ten-variable graph's shares of links and of causes, at another size."""
    generator = np.random.default_rng(seed)
    count = variables - 1
    labels = (generator.permutation(count) + 1).tolist()
    graph = erdos_renyi(count, round(count * 10 / 9), generator)
    parents = {labels[child]: [labels[parent] for parent in each] for child, each in enumerate(graph)}
    causes = sorted(generator.choice(labels, round(count * 4 / 9), replace=False).tolist())
    return _section_4_2(parents, causes, _CURVED)


_BUILT = "The paper gives this graph only in outline, so it is built here to fit the text."
_RANDOM = (
    "OSS paper, section 4.3: a new graph for each seed, with tanh links and a linear outcome. The paper "
    "gives no density, so the shares of links and causes are those of its ten-variable graph."
)

PRESETS = {
    "square": Preset(
        "Three variables with a square",
        "OSS paper, Figures 1 and 3: θ is 1.5 and −1.5. The noise levels are chosen here.",
        _SQUARE,
        5000,
    ),
    "tanh": Preset(
        "The tanh graph",
        f"OSS paper, Figures 4 and 5: X2 and X5 cause Y with θ = 1, and all other links are tanh. {_BUILT}",
        _TANH,
        5000,
    ),
    "ten": Preset(
        "Ten variables",
        f"OSS paper, Figure 6: X1, X4, X5 and X8 cause Y with θ = 5. No interventions. {_BUILT}",
        _section_4_2(_TEN, _TEN_CAUSES, _CURVED),
        10_000,
    ),
    "ten-1": Preset(
        "Ten variables, experiment 1",
        f"OSS paper, Table 1: linear links, and an intervention on each cause of Y. {_BUILT}",
        _section_4_2(_TEN, _TEN_CAUSES, _STRAIGHT, _TEN_CAUSES),
        100_000,
    ),
    "ten-2": Preset(
        "Ten variables, experiment 2",
        f"OSS paper, Table 1: tanh links, and an intervention on each cause of Y. {_BUILT}",
        _section_4_2(_TEN, _TEN_CAUSES, _CURVED, _TEN_CAUSES),
        100_000,
    ),
    "ten-3": Preset(
        "Ten variables, experiment 3",
        f"OSS paper, Table 1: tanh links, and an intervention on X4 alone. {_BUILT}",
        _section_4_2(_TEN, _TEN_CAUSES, _CURVED, (4,)),
        100_000,
    ),
    "random-20": Preset("20 random variables", _RANDOM, partial(oss_random_graph, 20), 10_000),
    "random-30": Preset("30 random variables", _RANDOM, partial(oss_random_graph, 30), 10_000),
    "hidden": Preset(
        "A hidden confounder",
        "OSS paper, Figure 8 and Table 2: an unmeasured H drives X2 and Y, which misleads both OSS and ICP. "
        "The coefficients and the intervention are chosen here.",
        _HIDDEN,
        10_000,
    ),
    "diamond": Preset(
        "The diamond",
        "KIKO paper, Table 1: the four-variable model of Hoyer et al. (2009), with 500 rows.",
        _DIAMOND,
        500,
        "graph",
    ),
}
