"""`copysynth.score`: one output against its original, in the calling process."""

import json
from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from copysynth.audio import Sound, require_signal
from copysynth.core.errors import Failure, InputError
from copysynth.core.seeding import own_seeds
from copysynth.core.settings import Settings, validated
from copysynth.corpora.base import LONGEST_SECONDS, SHORTEST_SECONDS
from copysynth.metrics import AnyMetric, Metric, chosen
from copysynth.metrics.running import Scorer
from copysynth.plan.parts import require_libraries
from copysynth.study.model import RATE_LIMITS
from copysynth.systems.outputs import lined_up


class Choice(Settings):
    metrics: AnyMetric


def score(
    reference: Any,
    output: Any,
    rate: int,
    metrics: Iterable[Any] | str | None = None,
    delay_ms: float | None = None,
    text: str | None = None,
) -> pd.Series:
    """Score one channel of audio against its original, as `copysynth score` does. Models stay loaded.

    Both are arrays or tensors at `rate`. `metrics` are as in a study file, and `text` is for `wer`.
    A delay is measured and removed unless `delay_ms` states it. Raises `Unscorable` for an original that
    a metric cannot use, and `InputError` for an output that cannot be scored.
    """
    if rate != int(rate) or not RATE_LIMITS[0] <= rate <= RATE_LIMITS[1]:
        raise InputError(f"the rate must be a whole number from 8,000 to 96,000 Hz, not {rate}")
    loaded = [_loaded(json.dumps(each, default=str)) for each in chosen(metrics)]
    values: dict[str, float | None] = {}
    try:
        original = _sound(reference, int(rate), "the reference")
        made = lined_up(_sound(output, int(rate), "the output"), original, delay_ms)
        for metric in loaded:
            with own_seeds():
                scorer = Scorer(metric, original, original.rate, text)
                found = scorer.score(made.sound, metric.spans[0], lost=made.lost).scores
            values |= {
                f"{metric.title}.{part}" if part else metric.title: each for part, each in found.items()
            }
    except Failure as failure:
        raise InputError(str(failure)) from None
    return pd.Series(values, dtype=float)


@cache
def _loaded(settings: str) -> Metric:
    metric = validated(Choice, {"metrics": json.loads(settings)}).metrics
    require_libraries({metric.title: metric})
    metric.bind(metric.gather(None))
    return metric


def _sound(given: Any, rate: int, what: str) -> Sound:
    if hasattr(given, "detach"):  # a tensor, which may be on a GPU, in a graph or of a type that NumPy lacks
        given = (given.double() if given.is_floating_point() else given).detach().cpu()
    audio = np.squeeze(np.asarray(given))
    if audio.ndim != 1 or (audio.dtype.kind != "f" and audio.dtype != np.int16):
        raise Failure(f"{what} is {audio.dtype} of shape {audio.shape}, not one channel of floats or int16")
    if not SHORTEST_SECONDS <= len(audio) / rate <= LONGEST_SECONDS:
        raise Failure(
            f"{what} lasts {len(audio) / rate:g} s, outside {SHORTEST_SECONDS} to {LONGEST_SECONDS} s"
        )
    audio = audio / 32768 if audio.dtype == np.int16 else audio.astype(np.float64)
    require_signal(audio, what)
    return Sound(audio, rate)
