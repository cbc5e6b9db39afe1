"""Between probabilities and log-odds, without rounding anything to certainty."""

import numpy as np

from propriety._inputs.arrays import Floats

LEAST = float(np.finfo(np.float64).smallest_subnormal)
GREATEST = float(np.nextafter(1, 0))


def logit(s: Floats) -> Floats:
    """Return log(s / (1 - s)), infinite at 0 and 1. Each operation is monotone, so rounding cannot reverse an order."""
    with np.errstate(divide="ignore"):
        return np.log(s / (1 - s))


def expit(x: Floats) -> Floats:
    """Invert `logit`. Only infinite log-odds give exactly 0 or 1."""
    with np.errstate(over="ignore"):
        s = 1 / (1 + np.exp(-x))
    return np.clip(s, LEAST, GREATEST, out=s, where=np.isfinite(x))


def softmax(x: Floats) -> Floats:
    """Turn rows of log-probabilities, each known up to a constant, into distributions. Only -inf gives exactly 0."""
    with np.errstate(over="ignore"):
        odds = np.exp(x - x.max(axis=-1, keepdims=True))
    finite = np.isfinite(x)
    contested = finite & (finite.sum(axis=-1, keepdims=True) > 1)
    s = odds / odds.sum(axis=-1, keepdims=True)
    return np.clip(s, LEAST, GREATEST, out=s, where=contested)


def log_softmax(x: Floats) -> Floats:
    """Return the logarithm of `softmax`, with every digit even where a probability is next to 0 or 1."""
    favourite = x.argmax(axis=-1, keepdims=True)
    with np.errstate(over="ignore"):
        behind = x - np.take_along_axis(x, favourite, axis=-1)
    others = np.exp(behind)
    np.put_along_axis(others, favourite, 0, axis=-1)
    behind -= np.log1p(others.sum(axis=-1, keepdims=True))
    return behind
