"""Seeded 95% intervals for a mean over recordings, resampling speakers.

The bootstrap is studentized and symmetric: plain percentiles are too narrow with few speakers.
"""

from functools import lru_cache

import numpy as np

FEWEST_SPEAKERS = 5
REPLICATES = 2000


def speaker_interval(values: np.ndarray, speakers: np.ndarray, seed: int) -> tuple[float, float]:
    """`speakers` are integer codes. NaN where there are too few of them."""
    from scipy.special import stdtrit

    counts = np.bincount(speakers)
    size = np.count_nonzero(counts)
    if size < FEWEST_SPEAKERS:
        return np.nan, np.nan
    mean = values.mean()
    sums, counts = np.bincount(speakers, values - mean)[counts > 0], counts[counts > 0]
    error = np.sqrt(size / (size - 1) * (sums @ sums)) / counts.sum()
    total, count, squares, products, count_squares = np.array(
        [sums, counts, sums**2, sums * counts, counts**2]
    ) @ _draws(size, seed)
    shift = total / count
    variance = size / (size - 1) * (squares - 2 * shift * products + shift**2 * count_squares) / count**2
    varies = variance > (1e-6 * error) ** 2
    bootstrap = np.quantile(np.abs(shift[varies]) / np.sqrt(variance[varies]), 0.95) if varies.any() else 0
    half_width = error * max(bootstrap, stdtrit(size - 1, 0.975))
    return float(mean - half_width), float(mean + half_width)


@lru_cache(maxsize=2)
def _draws(size: int, seed: int) -> np.ndarray:
    return np.random.default_rng(seed).multinomial(size, np.full(size, 1 / size), REPLICATES).T.astype(float)
