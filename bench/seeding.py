"""Gives a PyTorch network seeded weights that behave like trained ones."""

# PyTorch is not installed where mypy runs.
# mypy: allow-untyped-decorators

from collections.abc import Callable

import torch
from torch import nn

from bench.suite import Case

CALIBRATION_BATCHES = 3
CALIBRATION_BATCH_SIZE = 8


def randomise(network: nn.Module) -> None:
    """Replaces the zeros and ones of a fresh network, which would hide an engine's mistakes."""
    for module in network.modules():
        if isinstance(module, nn.BatchNorm2d):
            # Positive shifts keep a deep random network from amplifying rounding errors.
            nn.init.uniform_(module.weight, 0.5, 1.0)
            nn.init.normal_(module.bias, mean=0.5, std=0.25)
        elif isinstance(module, nn.LayerNorm):
            nn.init.uniform_(module.weight, 0.75, 1.25)
        elif isinstance(module, nn.Linear):
            nn.init.normal_(module.weight, std=module.in_features**-0.5)
    for parameter in network.parameters():
        if not parameter.any():
            nn.init.normal_(parameter, std=0.1)


def calibrate_batch_norms(network: nn.Module, case: Case) -> None:
    """Sets the running statistics to those of real activations, as training would have."""
    norms = [module for module in network.modules() if isinstance(module, nn.BatchNorm2d)]
    if not norms:
        return
    for norm in norms:
        norm.momentum = None  # a plain average over the batches
        norm.train()
    for batch in range(CALIBRATION_BATCHES):
        network(*example_inputs(case, seed=100 + batch, batch=CALIBRATION_BATCH_SIZE))
    network.eval()


def example_inputs(case: Case, seed: int, batch: int) -> tuple[torch.Tensor, ...]:
    return tuple(map(torch.from_numpy, case.inputs.feeds(seed, batch).values()))


@torch.no_grad()
def seeded(architecture: Callable[[], nn.Module], case: Case) -> nn.Module:
    torch.manual_seed(0)
    network = architecture().eval()
    randomise(network)
    calibrate_batch_norms(network, case)
    return network
