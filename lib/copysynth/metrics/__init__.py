"""The metrics that a vocoder study can list."""

from collections.abc import Iterable
from importlib.util import find_spec
from typing import Annotated, Any

from copysynth.core.settings import by_kind
from copysynth.metrics.base import Metric
from copysynth.metrics.crepe import Crepe
from copysynth.metrics.distillmos import DistillMos
from copysynth.metrics.dnsmos import Dnsmos
from copysynth.metrics.ecapa import Ecapa
from copysynth.metrics.estoi import Estoi, SpeechEstoi, Stoi
from copysynth.metrics.external import CommandMetric, PythonMetric
from copysynth.metrics.mcd import Mcd
from copysynth.metrics.mcd_dtw import McdDtw
from copysynth.metrics.pesq import NarrowPesq, Pesq
from copysynth.metrics.pitch import Pitch
from copysynth.metrics.resemblyzer import Resemblyzer
from copysynth.metrics.scoreq import Scoreq
from copysynth.metrics.si_sdr import SiSdr
from copysynth.metrics.spectral import MelDistance, Mstft
from copysynth.metrics.timing import Timing
from copysynth.metrics.utmosv2 import UtmosV2
from copysynth.metrics.visqol import SpeechVisqol, Visqol
from copysynth.metrics.wer import WordError

BUILT_IN: tuple[type[Metric], ...] = (
    *(UtmosV2, WordError, Scoreq, Ecapa, DistillMos, Visqol, Timing, Mcd, Pitch, SpeechEstoi, Estoi),
    *(Pesq, NarrowPesq, Stoi, Mstft, MelDistance, SiSdr, McdDtw, Crepe, SpeechVisqol, Dnsmos, Resemblyzer),
)
AnyMetric = Annotated[Metric, by_kind(*BUILT_IN, PythonMetric, CommandMetric)]

#: The table that BigVGAN and the vocoder papers after it print.
PAPERS = ("mstft", "pesq", "mcd_dtw", "crepe")


def chosen(metrics: Iterable[Any] | str | None) -> list[Any]:
    """What `score` was asked for, as a study's `metrics`. By default, quick ones that need no download."""
    if metrics is None:
        metrics = [*(["pesq"] if find_spec("pesq") else []), "stoi", "estoi", "mstft"]
    listed = metrics.lower().replace(",", " ").split() if isinstance(metrics, str) else metrics
    named = [name for each in listed for name in (PAPERS if each == "papers" else [each])]
    named = [{"kind": "estoi", "own_rate": True} if each == "estoi" else each for each in named]
    return [each for index, each in enumerate(named) if each not in named[:index]]
