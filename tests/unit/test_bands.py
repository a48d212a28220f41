import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from copysynth.metrics.bands import Bands

RATE = 48_000
BANDS = Bands(edges_khz=[0, 4, 8, 12, 16, 24], windows_ms=[5, 20, 80])


def tone(hz, amplitude):
    return amplitude * np.cos(2 * np.pi * hz * np.arange(RATE) / RATE)


def compared(original, output, source_rate=RATE):
    return BANDS.measure(original, output, RATE, source_rate)._asdict()


def test_the_band_rule_by_hand():
    # The total is about 0.5, so the threshold is 5e-7. At 9 kHz there is 2e-6, and at 13 kHz 1.25e-7.
    original = tone(1000, 1) + tone(4000, 0.1) + tone(9000, 2e-3) + tone(13_000, 5e-4)
    output = tone(1000, 2) + tone(7999, 0.01) + tone(13_000, 1) + tone(20_000, 1)
    changes = [band.get("delta_db") for band in compared(original, output)["bands"]]
    assert changes[:3] == pytest.approx([6.0206, -20, 10 * np.log10(1e-12 / 2e-6)], abs=1e-4)
    assert changes[3:] == [None, None]


def test_the_last_band_holds_the_nyquist_frequency():
    assert BANDS.band_powers(tone(24_000, 1), RATE) == pytest.approx([0, 0, 0, 0, 1])


def test_bands_above_a_resampled_recordings_own_nyquist_are_missing():
    noise = np.random.default_rng(0).standard_normal(RATE)
    assert ["delta_db" in band for band in compared(noise, noise, 16_000)["bands"]] == [True] * 2 + [
        False
    ] * 3


def test_distances_of_a_doubled_signal():
    noise = np.random.default_rng(0).standard_normal(RATE)
    expected = pytest.approx({"log_magnitude_db": 6.0206, "convergence": 1}, abs=1e-3)
    assert compared(noise, 2 * noise)["distances"] == [expected] * 3


@given(st.integers(100, 5000))
def test_the_bands_sum_to_the_mean_square(samples):
    audio = 0.1 + np.random.default_rng(samples).standard_normal(samples)
    assert BANDS.band_powers(audio, RATE).sum() == pytest.approx(np.mean(audio**2))
