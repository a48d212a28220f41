"""The systems that a vocoder study compares."""

from typing import Annotated

from copysynth.core.settings import by_kind
from copysynth.systems.anchors import Copy, LowPass, Noise
from copysynth.systems.apron import Apron
from copysynth.systems.base import System
from copysynth.systems.external import CommandSystem, FolderSystem, PythonSystem
from copysynth.systems.griffin_lim import GriffinLim
from copysynth.systems.neural_codec import NeuralCodec
from copysynth.systems.opus import Opus
from copysynth.systems.psola import Psola
from copysynth.systems.world import World

BUILT_IN = (Apron, World, Psola, GriffinLim, Opus, NeuralCodec, Copy, LowPass, Noise)
AnySystem = Annotated[System, by_kind(*BUILT_IN, FolderSystem, CommandSystem, PythonSystem)]
