"""What it means for an engine to agree with the oracle."""

from collections.abc import Sequence

import numpy as np

from bench.suite import Tensor

# Both are fractions of the oracle's largest output.
TOLERANCE = 1e-4
LEAST_SENSITIVITY = 100 * TOLERANCE
# These two are fractions of how much the oracle's output changes from one input to the next.
QUANTISED_TOLERANCE = 0.05
MOST_DRIFT = 0.2
DRIFT_MARGIN = 1.25


class CheckError(Exception):
    """An output is wrong, or comparing it would prove nothing."""


def distance(actual: Tensor, expected: Tensor) -> float:
    """The largest difference, as a fraction of the largest expected value."""
    return float(np.abs(actual - expected).max() / np.abs(expected).max())


def require_same_type(subject: str, actual: Tensor, expected: Tensor) -> None:
    if actual.shape != expected.shape or actual.dtype != expected.dtype:
        raise CheckError(
            f"{subject}: the output is {actual.dtype} {list(actual.shape)}, "
            f"expected {expected.dtype} {list(expected.shape)}"
        )


def require_agreement(subject: str, actual: Tensor, expected: Tensor) -> None:
    require_same_type(subject, actual, expected)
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


def drift(actual: Sequence[Tensor], expected: Sequence[Tensor]) -> float:
    """The error over several inputs, as a fraction of the change from each to the next."""
    ours, theirs = np.array(actual, np.float64), np.array(expected, np.float64)
    change = np.linalg.norm(theirs - np.roll(theirs, 1, axis=0))
    if not change > 0:
        raise CheckError("the oracle's output does not change with the input")
    return float(np.linalg.norm(ours - theirs) / change)


def allowed_drift(optimised: Sequence[Tensor], literal: Sequence[Tensor]) -> float:
    """Takes the oracle's outputs with and without its optimisations.

    A rounding that flips in one layer flips more in the next, so that in a deep network even these
    two drift apart. That is the uncertainty of the expected values.
    """
    uncertainty = drift(literal, optimised)
    if not uncertainty <= MOST_DRIFT:
        raise CheckError(f"the oracle's own results are {uncertainty:.0%} apart")
    return max(QUANTISED_TOLERANCE, DRIFT_MARGIN * uncertainty)


def require_quantised_agreement(
    subject: str, actual: Sequence[Tensor], expected: Sequence[Tensor], allowed: float
) -> None:
    require_same_type(subject, actual[0], expected[0])
    error = drift(actual, expected)
    if not error <= allowed:
        raise CheckError(
            f"{subject}: the output is off by {error:.1%} of what another input changes, "
            f"and {allowed:.1%} is allowed"
        )
