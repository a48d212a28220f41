"""Slaney's mel filter bank, sparse because each filter covers few bins."""

from functools import cache
from typing import Any

import numpy as np

HZ_PER_MEL, KNEE_HZ, LOG_STEP = 200 / 3, 1000, np.log(6.4) / 27


@cache
def mel_filters(rate: int, fft: int, bands: int) -> Any:
    """Bands by bins, from 0 Hz to the Nyquist frequency, each triangle of unit area."""
    from scipy.sparse import csr_array

    knee = KNEE_HZ / HZ_PER_MEL
    mels = np.linspace(0, knee + np.log(rate / 2 / KNEE_HZ) / LOG_STEP, bands + 2)
    edges = np.where(mels < knee, mels * HZ_PER_MEL, KNEE_HZ * np.exp((mels - knee) * LOG_STEP))[:, None]
    low, centre, high = edges[:-2], edges[1:-1], edges[2:]
    hz = np.fft.rfftfreq(fft, 1 / rate)
    triangles = np.maximum(0, np.minimum((hz - low) / (centre - low), (high - hz) / (high - centre)))
    return csr_array((triangles * 2 / (high - low)).astype(np.float32))
