"""Every name that an equation may call. Nothing outside these two tables can be reached from one."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.float64]
MOST_ARGUMENTS = 2000
_WAVES = 48
_UNITS = 16


@dataclass(frozen=True)
class Function:
    usage: str
    compute: Callable[..., Any]
    fewest: int = 1
    most: int = 1
    numbered: bool = False
    """The first argument is a whole number that picks one function of a random family."""


@dataclass(frozen=True)
class Noise:
    usage: str
    draw: Callable[..., Any]
    """Called with a generator, the arguments and the number of rows."""
    defaults: tuple[float, ...]
    centred_on_first: bool = False


def _sigmoid(x: Values) -> Values:
    return 0.5 + 0.5 * np.tanh(0.5 * x)


def _weighted(weights: Values, inputs: tuple[Values, ...]) -> Any:
    return sum(weight * values for weight, values in zip(weights, inputs, strict=True))


def _gp(number: float, *inputs: Values) -> Any:
    """A draw from a Gaussian process with an RBF kernel of length 1, by random Fourier features."""
    generator = np.random.default_rng(int(number))
    frequencies = generator.normal(size=(_WAVES, len(inputs)))
    phases = generator.uniform(0, 2 * np.pi, _WAVES)
    heights = generator.normal(0, np.sqrt(2 / _WAVES), _WAVES)
    waves = zip(frequencies, phases, heights, strict=True)
    # Single precision makes the cosines, which are nearly all the work, several times faster.
    return sum(height * np.cos(np.float32(_weighted(frequency, inputs) + phase)) for frequency, phase, height in waves)


def _mlp(number: float, *inputs: Values) -> Any:
    """A network with one sigmoid layer, whose weights are bounded away from zero."""
    generator = np.random.default_rng(int(number))
    shape = (_UNITS, len(inputs) + 1)
    units = generator.uniform(0.5, 2, shape) * generator.choice([-1, 1], shape)
    biases = generator.normal(size=_UNITS)
    return sum(unit[0] * _sigmoid(_weighted(unit[1:], inputs) + bias) for unit, bias in zip(units, biases, strict=True))


FUNCTIONS = {
    "abs": Function("abs(x)", np.abs),
    "sqrt": Function("sqrt(x)", np.sqrt),
    "exp": Function("exp(x)", np.exp),
    "log": Function("log(x)", np.log),
    "sin": Function("sin(x)", np.sin),
    "cos": Function("cos(x)", np.cos),
    "tanh": Function("tanh(x)", np.tanh),
    "sinh": Function("sinh(x)", np.sinh),
    "sigmoid": Function("sigmoid(x)", _sigmoid),
    "softplus": Function("softplus(x)", lambda x: np.logaddexp(0, x)),
    "relu": Function("relu(x)", lambda x: np.maximum(x, 0)),
    "sign": Function("sign(x)", np.sign),
    "step": Function("step(x)", lambda x: np.heaviside(x, 0)),
    "round": Function("round(x)", np.round),
    "clip": Function("clip(x, low, high)", np.clip, 3, 3),
    "min": Function("min(x, y, …)", lambda *values: reduce(np.minimum, values), 2, MOST_ARGUMENTS),
    "max": Function("max(x, y, …)", lambda *values: reduce(np.maximum, values), 2, MOST_ARGUMENTS),
    "gp": Function("gp(number, x, …)", _gp, 2, MOST_ARGUMENTS, numbered=True),
    "mlp": Function("mlp(number, x, …)", _mlp, 2, MOST_ARGUMENTS, numbered=True),
}

NOISES = {
    "normal": Noise("normal(mean, sd)", np.random.Generator.normal, (0, 1), centred_on_first=True),
    "uniform": Noise("uniform(low, high)", np.random.Generator.uniform, (0, 1)),
    "laplace": Noise("laplace(mean, scale)", np.random.Generator.laplace, (0, 1), centred_on_first=True),
    "exponential": Noise("exponential(mean)", np.random.Generator.exponential, (1,), centred_on_first=True),
    "student": Noise("student(degrees)", np.random.Generator.standard_t, (5,)),
    "poisson": Noise("poisson(mean)", np.random.Generator.poisson, (1,), centred_on_first=True),
    "bernoulli": Noise(
        "bernoulli(chance)",
        lambda generator, chance, rows: generator.binomial(1, chance, rows),
        (0.5,),
        centred_on_first=True,
    ),
}
