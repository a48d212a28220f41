"""What was made faster still gives its library's own values."""

import distillmos
import pytest
import torch
from visqol import VisqolApi

from copysynth.metrics import DistillMos, Visqol
from tests.support import speech


@pytest.mark.parametrize("repeats", [1, 9])
def test_distillmos(repeats):
    audio = speech().repeat(repeats)
    expected = distillmos.ConvTransformerSQAModel().eval()(torch.tensor(audio[None], dtype=torch.float32))
    assert DistillMos().score(None, audio, 16_000, 0) == pytest.approx(expected.item(), abs=1e-4)


def test_visqol():
    plain, ours, original = VisqolApi(), Visqol(), speech(0, 48_000, 2)
    plain.create(mode="audio")
    reference = ours.prepare(original, 48_000, None)
    for output in (original / 2, original + 0.1 * speech(3, 48_000, 2), original / 2):
        assert (
            ours.score(reference, output, 48_000, 0)
            == plain.measure_from_arrays(original, output, 48_000).moslqo
        )
