"""The metrics that a vocoder study can list."""

from typing import Annotated

from copysynth.core.settings import by_kind
from copysynth.metrics.base import Metric
from copysynth.metrics.distillmos import DistillMos
from copysynth.metrics.ecapa import Ecapa
from copysynth.metrics.estoi import Estoi, SpeechEstoi
from copysynth.metrics.external import CommandMetric, PythonMetric
from copysynth.metrics.mcd import Mcd
from copysynth.metrics.pitch import Pitch
from copysynth.metrics.scoreq import Scoreq
from copysynth.metrics.timing import Timing
from copysynth.metrics.utmosv2 import UtmosV2
from copysynth.metrics.visqol import Visqol
from copysynth.metrics.wer import WordError

BUILT_IN = (UtmosV2, WordError, Scoreq, Ecapa, DistillMos, Visqol, Timing, Mcd, Pitch, SpeechEstoi, Estoi)
AnyMetric = Annotated[Metric, by_kind(*BUILT_IN, PythonMetric, CommandMetric)]
