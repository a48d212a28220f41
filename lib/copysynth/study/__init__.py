"""The study file: what is asked for. Reading one runs none of the code that it names."""

import os
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, ValidationInfo, field_validator, model_validator

from copysynth.alignment.aligner import Aligner
from copysynth.alignment.conditions import DEGRADATIONS, Degradation
from copysynth.alignment.ctc import Ctc
from copysynth.alignment.external import CommandAligner, FolderAligner
from copysynth.alignment.sphinx import Pocketsphinx
from copysynth.alignment.whisper import Whisper
from copysynth.components.base import Component
from copysynth.core.errors import InputError, suggest
from copysynth.core.locations import STUDIES, runs_folder
from copysynth.core.settings import Settings, UserPath, YamlFile, by_kind
from copysynth.corpora import AlignedCorpus, SpeechCorpus, detect_aligned, detect_speech
from copysynth.corpora.base import Corpus
from copysynth.metrics import AnyMetric
from copysynth.metrics.bands import Bands
from copysynth.metrics.estoi import Estoi
from copysynth.metrics.pitch import Pitch
from copysynth.systems import AnySystem
from copysynth.systems.base import Edits

ORIGINAL = "original"
BAND_EDGES_KHZ = (0, 4, 8, 12, 16)
NAMED_CONDITIONS = ("clean", *DEGRADATIONS)
AnyAligner = Annotated[Aligner, by_kind(Pocketsphinx, Ctc, Whisper, FolderAligner, CommandAligner)]


def _usable_name(name: str) -> str:
    if name == ORIGINAL or not name.strip() or not name.isprintable() or len(name) > 200:
        raise ValueError(f"a name must be 1 to 200 printable characters, and not '{ORIGINAL}'")
    return name


Name = Annotated[str, AfterValidator(_usable_name)]


class Limits(Settings):
    """For each key, in its worker."""

    seconds: float = Field(default=600, gt=0, le=1e6)
    memory_gb: float | None = Field(default=None, ge=0.5)


class Site(Settings):
    #: By default there is audio unless the corpus is licensed.
    audio: bool | None = None


class BaseStudy(Settings):
    title: str = ""
    corpus: Corpus
    examples: list[str] | None = Field(None, max_length=20)
    seed: int = Field(0, ge=0)
    models: UserPath | None = None
    limits: Limits = Field(default_factory=Limits)
    site: Site = Field(default_factory=Site)


class VocoderStudy(BaseStudy):
    kind: Literal["vocoder"] = "vocoder"
    corpus: SpeechCorpus
    rate: int = Field(48_000, ge=16_000, le=48_000)
    edits: Edits = [0, -3, 3]
    systems: dict[Name, AnySystem] = Field(min_length=1, max_length=100)
    metrics: list[AnyMetric] = [Estoi()]
    check_edits: bool = True
    intervals: bool = True
    ranks_need: Literal["scorable", "all"] = "scorable"
    baseline: str | None = None
    bands_khz: list[float] | None = Field(None, min_length=1, max_length=24)
    windows_ms: list[Annotated[float, Field(ge=1, le=500)]] = Field([5, 20, 80], min_length=1, max_length=8)

    @field_validator("metrics")
    @classmethod
    def _named_once(cls, metrics: list[AnyMetric]) -> list[AnyMetric]:
        titles = [_usable_name(metric.title) for metric in metrics]
        if repeated := [title for title in titles if titles.count(title) > 1 or "." in title]:
            raise ValueError(
                f"'{repeated[0]}' is listed twice, or holds a dot; give each metric a plain `name` of its own"
            )
        return metrics

    @field_validator("baseline")
    @classmethod
    def _is_a_system(cls, baseline: str | None, info: ValidationInfo) -> str | None:
        if baseline and (systems := info.data.get("systems")) and baseline not in systems:
            raise ValueError(f"unknown system '{baseline}'; {suggest(baseline, systems)}")
        return baseline

    @field_validator("bands_khz")
    @classmethod
    def _rise_from_zero(cls, edges: list[float] | None) -> list[float] | None:
        if edges and (edges[0] != 0 or edges != sorted(set(edges))):
            raise ValueError("the bands' lower edges must start at 0 and rise")
        return edges

    @model_validator(mode="after")
    def _checks_its_edits(self) -> "VocoderStudy":
        edited = any(system.supports(edit) for system in self.systems.values() for edit in self.edits if edit)
        if (
            self.check_edits
            and edited
            and not any(m.kind == "pitch" and "full" in m.spans for m in self.metrics)
        ):
            if any(metric.title == "pitch" for metric in self.metrics):
                raise ValueError(
                    "the metric named 'pitch' must be the built-in one on the span `full`: it checks "
                    "the edits"
                )
            self.metrics = [*self.metrics, Pitch()]
        return self

    def bands(self) -> Bands:
        edges = [edge for edge in self.bands_khz or BAND_EDGES_KHZ if edge < self.rate / 2000]
        return Bands(edges_khz=[*edges, self.rate / 2000], windows_ms=sorted(set(self.windows_ms)))


class AlignmentStudy(BaseStudy):
    kind: Literal["alignment"] = "alignment"
    corpus: AlignedCorpus
    musan: UserPath | None = None
    rirs: UserPath | None = None
    #: Systems of the vocoder study, each of which is a further condition.
    codecs: dict[Name, AnySystem] = Field(default_factory=dict)
    conditions: list[str] = list(NAMED_CONDITIONS)
    systems: dict[Name, AnyAligner] = Field(min_length=1, max_length=100)

    @field_validator("conditions")
    @classmethod
    def _are_known(cls, conditions: list[str], info: ValidationInfo) -> list[str]:
        _require_known(conditions, [*NAMED_CONDITIONS, *info.data.get("codecs", ())], "condition")
        return conditions

    @field_validator("systems")
    @classmethod
    def _refer_to_what_exists(cls, systems: dict[str, Aligner], info: ValidationInfo) -> dict[str, Aligner]:
        recognisers = [name for name, system in systems.items() if not system.is_given_words]
        _require_known(
            [each.words_from for each in systems.values() if each.words_from], recognisers, "recogniser"
        )
        for system in systems.values():
            _require_known(
                system.conditions or [], [*NAMED_CONDITIONS, *info.data.get("codecs", ())], "condition"
            )
        return systems

    @model_validator(mode="after")
    def _has_conditions(self) -> "AlignmentStudy":
        if taken := self.codecs.keys() & {*NAMED_CONDITIONS, "noisy"}:
            raise ValueError(f"a codec cannot be named '{taken.pop()}'")
        if not self.conditions and not self.codecs:
            raise ValueError("list at least one condition")
        return self

    def condition_components(self) -> dict[str, Component]:
        sources = dict.fromkeys(DEGRADATIONS, self.musan) | {"reverb": self.rirs}
        named = [name for name in NAMED_CONDITIONS if name in self.conditions]
        return {
            **{name: Degradation(kind=name, seed=self.seed, sources=sources.get(name)) for name in named},
            **self.codecs,
        }


Study = VocoderStudy | AlignmentStudy


def _require_known(names: list[str], known: list[str], what: str) -> None:
    for name in names:
        if name not in known:
            raise ValueError(f"unknown {what} '{name}'; {suggest(name, known)}")


class Request(Settings):
    """A study as a user names it, with the command line's changes."""

    study: str = "demo"
    corpus: Path | None = None
    out: Path | None = None
    models: Path | None = None
    no_audio: bool = False

    @property
    def file(self) -> Path:
        bundled = {path.stem: path for path in STUDIES.glob("*.yml")}
        path = Path(self.study).expanduser()
        if not path.is_file() and self.study not in bundled:
            raise InputError(
                f"there is no study file or built-in study '{self.study}'; {suggest(self.study, bundled)}"
            )
        return path.absolute() if path.is_file() else bundled[self.study]

    def load(self) -> tuple[Study, Path]:
        """The study, and its run folder."""
        file, name = YamlFile(self.file), self.file.stem
        if self.corpus and not _locates(file.data.get("corpus")):
            location = _absolute(self.corpus)
            is_aligned = file.data.get("kind") == "alignment"
            if not (detected := detect_aligned(location) if is_aligned else detect_speech(location)):
                raise InputError(f"{location} holds no TextGrids, TIMIT or Buckeye")
            file.data |= {"corpus": detected, "examples": None}
            name += f"-{location.name if location.is_dir() else location.stem}"
        elif self.corpus:
            file.data["corpus"] |= {"path": str(_absolute(self.corpus))}
        study: Study = (
            file.validate(AlignmentStudy)
            if file.data.get("kind") == "alignment"
            else file.validate(VocoderStudy)
        )
        study.title = study.title or name
        if self.models:
            study.models = _absolute(self.models)
        if study.models and not study.models.is_dir():
            raise InputError(f"the models' folder {study.models} is absent")
        if self.no_audio:
            study.site = Site(audio=False)
        return study, _absolute(self.out or runs_folder() / name)

    def command(self) -> list[str]:
        """How to ask for this again, without saying where anything is on this machine."""
        study = self.study if self.file.parent == STUDIES and "/" not in self.study else self.file.name
        corpus = ["--corpus", _absolute(self.corpus).name] if self.corpus else []
        return ["copysynth", "report", study, *corpus, *(["--no-audio"] if self.no_audio else [])]


def _locates(corpus: Any) -> bool:
    """For a published corpus, `--corpus` only says where it is."""
    return isinstance(corpus, dict) and corpus.get("kind") in ("vctk", "timit", "buckeye")


def _absolute(path: Path) -> Path:
    return Path(os.path.normpath(path.expanduser().absolute()))
