"""Networks with one hidden layer, trained side by side on the same inputs by full-batch Adam.

At this size autograd's bookkeeping costs several times the arithmetic, so the gradients are written out,
the parameters are one flat tensor, and every buffer is allocated once. Features run down, rows across.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import repeat
from math import prod, sqrt
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

LEAK = 0.2
_SPREAD = 0.1
_BETAS = (0.9, 0.999)
_EPSILON = 1e-8
_WORK_BETWEEN_REPORTS = 20_000_000


@contextmanager
def _one_thread() -> Iterator[None]:
    """More threads slow tensors this small, and would make the result depend on the machine."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.inference_mode():
            yield
    finally:
        torch.set_num_threads(threads)


@dataclass(frozen=True)
class Masking:
    """Denoising: in each epoch, each row has this chance to have one column's features set to 0."""

    chance: float
    owners: NDArray[np.intp]
    """For each input, the column that it belongs to."""

    def batches(self, clean: Tensor, generator: torch.Generator) -> Iterator[Tensor]:
        """`clean`, whose last input is the constant 1, masked afresh each time in one reused buffer."""
        columns, numbers = np.unique(self.owners, return_inverse=True)
        owners = torch.tensor([*numbers, -1], dtype=torch.float32)[:, None]
        chosen, batch = torch.empty(clean.shape[1]), torch.empty_like(clean)
        while True:
            # A draw beyond the last column masks nothing.
            chosen.uniform_(0, len(columns) / max(self.chance, 1e-9), generator=generator).floor_()
            yield torch.ne(owners, chosen, out=batch).mul_(clean)


class Networks:
    """`reads[b, i]` says whether network b has input i. The rest of its first layer stays at 0.

    With `rectified`, the layers are leaky ReLU and tanh (the paper's RT); otherwise tanh and linear (TL).
    """

    def __init__(self, reads: NDArray[np.bool_], hidden: int, outputs: int, rectified: bool, seed: int) -> None:
        count, inputs = reads.shape
        self.rectified = rectified
        self._generator = torch.Generator().manual_seed(seed)
        self._shapes = [(count, hidden, inputs + 1), (count, outputs, hidden), (count, outputs, 1)]
        self.parameters = torch.empty(sum(map(prod, self._shapes)))
        torch.nn.init.trunc_normal_(self.parameters, 0, _SPREAD, -2 * _SPREAD, 2 * _SPREAD, self._generator)
        self.first, self.second, self.bias = self.layers(self.parameters)
        self.reads = _with_ones(reads.T).T[:, None]
        self.first.mul_(self.reads)

    def layers(self, flat: Tensor) -> list[Tensor]:
        """Views of the first layer, whose last input is the constant 1, the second layer and its bias."""
        parts = flat.split([prod(shape) for shape in self._shapes])
        return [part.view(shape) for part, shape in zip(parts, self._shapes, strict=True)]

    def train(
        self,
        inputs: NDArray[Any],
        targets: NDArray[Any],
        epochs: int,
        rate: float,
        masking: Masking | None,
        report: Callable[[float], None],
    ) -> NDArray[np.float32]:
        """Fit `inputs`, (inputs, rows), to `targets`, (networks, outputs, rows).

        Returns the mean squared error of each network in each epoch, (networks, epochs).
        """
        with _one_thread():
            clean, wanted = _with_ones(inputs), torch.tensor(targets, dtype=torch.float32).contiguous()
            batches = masking.batches(clean, self._generator) if masking and masking.chance else repeat(clean)
            backward = Backpropagation(self, wanted)
            losses = torch.empty(epochs, len(wanted))
            mean, square, spread = (torch.zeros_like(self.parameters) for _ in range(3))
            interval = max(_WORK_BETWEEN_REPORTS // (self.parameters.numel() * clean.shape[1]), 1)
            for epoch, loss in enumerate(losses, 1):
                gradient = backward(next(batches), loss)
                mean.lerp_(gradient, 1 - _BETAS[0])
                square.mul_(_BETAS[1]).addcmul_(gradient, gradient, value=1 - _BETAS[1])
                # The gradient is of half the sum of squares. Adam ignores that factor, except in ε.
                correction = sqrt(1 - _BETAS[1] ** epoch)
                torch.sqrt(square, out=spread).add_(_EPSILON * correction * backward.cells / 2)
                self.parameters.addcdiv_(mean, spread, value=-rate * correction / (1 - _BETAS[0] ** epoch))
                if epoch % interval == 0:
                    report(epoch / epochs)
            return (losses.T.square() / backward.cells).numpy()

    def run(
        self, network: int, inputs: NDArray[Any], kept: NDArray[np.bool_], outputs: NDArray[np.intp]
    ) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """One network's latent and chosen `outputs`, for each row of `kept`, which says which inputs stay.

        Both are (variants, rows, dimensions).
        """
        with _one_thread():
            latent = (self.first[network] * _with_ones(kept.T).T[:, None]) @ _with_ones(inputs)
            self.activate(latent)
            chosen = torch.tensor(outputs)
            predicted = torch.baddbmm(self.bias[network, chosen], self.second[network, chosen], latent)
            if self.rectified:
                _tanh(predicted)
            return latent.mT.double().numpy(), predicted.mT.double().numpy()

    def activate(self, hidden: Tensor) -> None:
        if self.rectified:
            torch.nn.functional.leaky_relu_(hidden, LEAK)
        else:
            _tanh(hidden)


class Backpropagation:
    """The gradient of half of each network's sum of squared errors."""

    def __init__(self, networks: Networks, targets: Tensor) -> None:
        count, hidden, _ = networks.first.shape
        self.cells = targets[0].numel()
        self._networks, self._targets = networks, targets
        self._gradient = torch.empty_like(networks.parameters)
        self._first, self._second, self._bias = networks.layers(self._gradient)
        self._hidden, self._back = torch.empty(2, count, hidden, targets.shape[2])
        self._output, self._error = torch.empty(2, *targets.shape)
        self._one = torch.ones(())
        # Views cost as much as the arithmetic, so they too are made once.
        self._flat = [each.flatten(0, 1) for each in (networks.first, self._hidden, self._back, self._first)]
        self._hidden_t, self._second_t = self._hidden.mT, networks.second.mT
        self._reads = None if networks.reads.all() else networks.reads

    def __call__(self, inputs: Tensor, root_loss: Tensor) -> Tensor:
        """Also writes the root of each network's sum of squared errors into `root_loss`."""
        networks, hidden, output, error = self._networks, self._hidden, self._output, self._error
        flat_weights, flat_hidden, flat_back, flat_gradient = self._flat
        torch.mm(flat_weights, inputs, out=flat_hidden)
        networks.activate(hidden)
        torch.bmm(networks.second, hidden, out=output).add_(networks.bias)
        if networks.rectified:
            _tanh(output)
        torch.sub(output, self._targets, out=error)
        torch.linalg.vector_norm(error, dim=(1, 2), out=root_loss)
        if networks.rectified:
            error.mul_(self._tanh_slope(output))
        torch.bmm(error, self._hidden_t, out=self._second)
        torch.sum(error, dim=2, keepdim=True, out=self._bias)
        torch.bmm(self._second_t, error, out=self._back)
        self._back.mul_(hidden.gt_(0).clamp_(min=LEAK) if networks.rectified else self._tanh_slope(hidden))
        torch.mm(flat_back, inputs.T, out=flat_gradient)
        if self._reads is not None:
            self._first.mul_(self._reads)
        return self._gradient

    def _tanh_slope(self, values: Tensor) -> Tensor:
        """1 − tanh², written over the values of tanh."""
        return torch.addcmul(self._one, values, values, value=-1, out=values)


def _tanh(values: Tensor) -> None:
    """In place. NumPy's is several times as fast as PyTorch's."""
    np.tanh(array := values.numpy(), out=array)


def _with_ones(features: NDArray[Any]) -> Tensor:
    extended = np.ones((len(features) + 1, features.shape[1]), np.float32)
    extended[:-1] = features
    return torch.from_numpy(extended)
