import numpy as np
import pytest
import torch

from causeboard.graphs.published.networks import LEAK, Backpropagation, Masking, Networks

READS = np.array([[True, False, True], [True, True, True]])


def data():
    generator = np.random.default_rng(0)
    return generator.uniform(-1, 1, (3, 40)), generator.uniform(-1, 1, (2, 2, 40))


def errors(networks, parameters, inputs, targets):
    first, second, bias = networks.layers(parameters)
    inputs = torch.tensor(inputs, dtype=torch.float32)
    hidden = (first[..., :-1] * torch.tensor(READS)[:, None]) @ inputs + first[..., -1:]
    if networks.rectified:
        output = torch.tanh(second @ torch.nn.functional.leaky_relu(hidden, LEAK) + bias)
    else:
        output = second @ torch.tanh(hidden) + bias
    return output - torch.tensor(targets, dtype=torch.float32)


@pytest.mark.parametrize("rectified", [False, True])
def test_gradients_are_those_of_autograd(rectified):
    inputs, targets = data()
    networks = Networks(READS, 5, 2, rectified, seed=0)
    networks.parameters.mul_(8)
    parameters = networks.parameters.clone().requires_grad_()
    (errors(networks, parameters, inputs, targets).square().sum() / 2).backward()

    backward = Backpropagation(networks, torch.tensor(targets, dtype=torch.float32))
    gradient = backward(torch.tensor(np.vstack([inputs, np.ones(40)]), dtype=torch.float32), torch.empty(2))

    torch.testing.assert_close(gradient, parameters.grad, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("rectified", [False, True])
def test_training_follows_adam_on_the_mean_squared_error(rectified):
    inputs, targets = data()
    networks = Networks(READS, 5, 2, rectified, seed=0)
    parameters = networks.parameters.clone().requires_grad_()
    optimiser = torch.optim.Adam([parameters], lr=0.01)
    expected = []
    for _ in range(30):
        optimiser.zero_grad()
        losses = errors(networks, parameters, inputs, targets).square().mean(dim=(1, 2))
        losses.sum().backward()
        optimiser.step()
        expected.append(losses.detach().numpy())

    curves = networks.train(inputs, targets, 30, 0.01, None, lambda done: None)

    np.testing.assert_allclose(curves.T, expected, rtol=1e-4)
    torch.testing.assert_close(networks.parameters, parameters.detach(), rtol=1e-3, atol=1e-4)


def test_masking_zeroes_one_whole_column_in_the_stated_share_of_rows():
    batches = Masking(0.6, np.array([2, 5, 5, 9])).batches(torch.ones(5, 20_000), torch.Generator().manual_seed(0))
    masked = next(batches).numpy() == 0
    assert masked.mean(axis=1) == pytest.approx([0.2, 0.2, 0.2, 0.2, 0], abs=0.01)
    assert (masked[1] == masked[2]).all()
    assert masked[[0, 1, 3]].sum(axis=0).max() == 1
    assert (masked != (next(batches).numpy() == 0)).any()


def test_knocking_an_input_out_is_setting_it_to_zero():
    inputs, targets = data()
    networks = Networks(READS, 5, 2, False, seed=0)
    _, predicted = networks.run(1, inputs, np.array([[True, False, True]]), np.array([[1]]))
    inputs[1] = 0
    expected = errors(networks, networks.parameters, inputs, 0 * targets)[1, 1]
    np.testing.assert_allclose(predicted[0, :, 0], expected, atol=1e-6)
