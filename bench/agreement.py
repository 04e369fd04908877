"""What it means for an engine to agree with the oracle."""

import numpy as np

from bench.suite import Tensor

# Both are fractions of the oracle's largest output.
TOLERANCE = 1e-4
LEAST_SENSITIVITY = 100 * TOLERANCE


class CheckError(Exception):
    """An output is wrong, or comparing it would prove nothing."""


def distance(actual: Tensor, expected: Tensor) -> float:
    """The largest difference, as a fraction of the largest expected value."""
    return float(np.abs(actual - expected).max() / np.abs(expected).max())


def require_agreement(subject: str, actual: Tensor, expected: Tensor) -> None:
    if actual.shape != expected.shape or actual.dtype != expected.dtype:
        raise CheckError(
            f"{subject}: the output is {actual.dtype} {list(actual.shape)}, "
            f"expected {expected.dtype} {list(expected.shape)}"
        )
    error = distance(actual, expected)
    if not error <= TOLERANCE:  # written so that NaN fails
        raise CheckError(
            f"{subject}: the output is off by {error:.1e} of the largest value, "
            f"and {TOLERANCE:.0e} is allowed"
        )


def require_sensitive(subject: str, first: Tensor, second: Tensor) -> None:
    """Takes the oracle's outputs for two inputs: if they are alike, a wrong engine could pass."""
    change = distance(second, first)
    if not change >= LEAST_SENSITIVITY:
        raise CheckError(
            f"{subject}: another input changes the output by only {change:.1e} of the largest "
            f"value, and a comparison needs {LEAST_SENSITIVITY:.0e}"
        )
