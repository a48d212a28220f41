"""All that differs between a vocoder study and an alignment study, as data."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from copysynth.corpora import detect_aligned, detect_speech
from copysynth.study.model import AlignmentStudy, Study, VocoderStudy


class Kind(NamedTuple):
    model: type[Study]
    #: From a path, the `corpus` of a study file, or None if it holds no corpus for this kind.
    detect_corpus: Callable[[Path], dict[str, str] | None]
    #: What `copysynth plan` counts scores by: two fields of a key.
    counted_by: tuple[str, str]
    #: In the order that they run, relative to the notebooks' folder.
    notebooks: tuple[str, ...]
    #: Their names in the order of the site's menu.
    menu: tuple[str, ...]


KINDS = {
    "vocoder": Kind(
        VocoderStudy,
        detect_speech,
        ("metric", "span"),
        ("freeze", "synthesize", "score", "bands", "compare", "listeners", "listen", "index", "provenance"),
        ("index", "listen", "listeners", "compare", "score", "bands", "synthesize", "freeze", "provenance"),
    ),
    "alignment": Kind(
        AlignmentStudy,
        detect_aligned,
        ("system", "tier"),
        (
            "freeze",
            *(f"alignment/{name}" for name in ("degrade", "align", "leaderboards", "boundaries", "index")),
            "provenance",
        ),
        ("index", "leaderboards", "boundaries", "align", "degrade", "freeze", "provenance"),
    ),
}
#: An alignment study whose corpus has transcripts but no times.
KINDS["unlabelled"] = KINDS["alignment"]._replace(
    notebooks=("freeze", "alignment/degrade", "unlabelled/index", "provenance"),
    menu=("index", "degrade", "freeze", "provenance"),
)
