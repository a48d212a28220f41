"""Mel-generalized cepstra (Tokuda et al., 1994) with the values of SPTK's `mgcep`, for all frames at once.

A frame's spectrum is modelled as gain × D^(1/γ), where D = 1 + γ Σ b[m] Φ[m]. Newton's method finds the
b that minimises the mean of power / |D|^(2/γ). Start and stop follow SPTK, because it stops early.
"""

from functools import cache

import numpy as np

ORDER, ALPHA, GAMMA = 25, 0.41, -1 / 5
FEWEST_STEPS, MOST_STEPS, TOLERANCE = 2, 30, 1e-3
TERMS = np.arange(ORDER)
#: From the filter's coefficients b to the cepstrum c, as rows: c[m] = b[m] + α b[m + 1].
TO_CEPSTRUM = np.eye(ORDER + 1) + ALPHA * np.eye(ORDER + 1, k=-1)


def mgcep(powers: np.ndarray) -> np.ndarray:
    """Frames by coefficients, from frames by the bins of a real FFT."""
    first, step, gradient = _newton(powers, np.zeros((len(powers), ORDER)), -1)
    errors = first - np.sum(step * gradient, axis=1)
    gain, all_pole = _apart(_together(np.sqrt(errors), step, -1) @ TO_CEPSTRUM, -1)
    _, shape = _apart(_together(gain, _with_gamma(all_pole), GAMMA) @ np.linalg.inv(TO_CEPSTRUM), GAMMA)
    active = np.arange(len(powers))
    for count in range(1, MOST_STEPS + 1):
        error, step, _ = _newton(powers[active], shape[active], GAMMA)
        is_settled = np.abs(np.log(errors[active] / error)) < TOLERANCE * np.abs(np.log(error))
        shape[active] += step
        errors[active] = error
        active = active[~is_settled] if count >= FEWEST_STEPS else active
        if not len(active):
            break
    return _together(np.sqrt(errors), shape, GAMMA) @ TO_CEPSTRUM


def _newton(powers: np.ndarray, shape: np.ndarray, gamma: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The error at `shape`, the step from it, and the gradient."""
    weights, basis, differences, sums = _bases(powers.shape[1])
    model = 1 + gamma * (shape @ basis.view(float)).view(complex)
    squared = model.real**2 + model.imag**2
    residual = weights * powers * squared ** round(-1 / gamma - 1)
    gradient = (residual * model).view(float) @ basis.view(float).T
    toeplitz = residual @ differences.T
    hankel = (residual / squared * model * model).view(float) @ sums.view(float).T
    hessian = toeplitz[:, abs(TERMS[:, None] - TERMS)] + (1 + gamma) * hankel[:, TERMS[:, None] + TERMS]
    return np.sum(residual * squared, axis=1), np.linalg.solve(hessian, gradient[..., None])[..., 0], gradient


@cache
def _bases(bins: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Each bin's share of the circle; then Φ[m], Φ[m] conj(Φ[n]) by m − n, and Φ[m] Φ[n] by m + n."""
    delay = np.exp(-1j * np.linspace(0, np.pi, bins))
    first = (1 - ALPHA**2) * delay / (1 - ALPHA * delay)
    warped = ((delay - ALPHA) / (1 - ALPHA * delay)) ** np.arange(2 * ORDER - 1)[:, None]
    weights = np.r_[0.5, np.ones(bins - 2), 0.5] / (bins - 1)
    return weights, first * warped[:ORDER], abs(first) ** 2 * warped[:ORDER].real, first**2 * warped


def _together(gain: np.ndarray, shape: np.ndarray, gamma: float) -> np.ndarray:
    scale = gain[:, None] ** gamma
    return np.hstack([(scale - 1) / gamma, scale * shape])


def _apart(coefficients: np.ndarray, gamma: float) -> tuple[np.ndarray, np.ndarray]:
    scale = 1 + gamma * coefficients[:, 0]
    return scale ** (1 / gamma), coefficients[:, 1:] / scale[:, None]


def _with_gamma(all_pole: np.ndarray) -> np.ndarray:
    """The same spectrum's coefficients for GAMMA, from those for a γ of −1."""
    shape = all_pole.copy()
    for m in range(2, ORDER + 1):
        k = np.arange(1, m)
        shape[:, m - 1] += (all_pole[:, k - 1] * shape[:, m - k - 1]) @ (GAMMA * k + m - k) / m
    return shape
