"""The published means of the 120-recording study, shown only beside a run that measured the same."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from copysynth.core.locations import STUDIES
from copysynth.corpora.vctk import FRAME
from copysynth.plan.model import Part, Plan
from copysynth.results.selecting import select
from copysynth.results.vocoder import VocoderTables, has_other_checkpoint
from copysynth.study.model import VocoderStudy
from copysynth.study.request import Request

CREDIT = (
    "Published by Hiroshiba at github.com/Hiroshiba/check-nonml-saikyo-vocoder "
    "(research/native48-rate-comparison-2026-10-25, commit 3f7b509)."
)
ENVIRONMENT = {
    "numpy": "2.3.5",
    "scipy": "1.17.0",
    "torch": "2.8.0",
    "torchaudio": "2.8.0",
    "speechbrain": "1.0.3",
    "onnxruntime": "1.22.0",
}
EXAMPLE_SAMPLES = {"p225_029": 86_202, "p226_061": 207_299, "p227_065": 202_705}
SYSTEMS = ("apron24", "apron48", "world48", "original")
SCORES: dict[tuple[str, int, str], tuple[float, ...]] = {
    ("utmosv2", 0, "full"): (3.285, 3.337, 3.215, 4.258),
    ("utmosv2", -3, "full"): (3.269, 3.379, 3.311),
    ("utmosv2", 3, "full"): (2.996, 3.075, 3.084),
    ("ecapa", 0, "full"): (0.955, 0.937, 0.898),
    ("ecapa", -3, "full"): (0.843, 0.819, 0.791),
    ("ecapa", 3, "full"): (0.874, 0.850, 0.852),
    ("scoreq", 0, "common"): (0.302, 0.353, 0.430),
    ("estoi", 0, "common"): (0.815, 0.794, 0.766),
}
BANDS = {
    (0, 4): (-0.15, -0.32, 1.01),
    (4, 8): (-0.49, -0.70, 0.40),
    (8, 12): (-1.29, -0.64, 0.31),
    (12, 16): (-16.89, -0.63, 0.14),
    (16, 24): (-33.55, -0.67, 0.05),
}
DISTANCES = {
    ("log_magnitude_db", 5): (14.63, 5.33, 6.29),
    ("log_magnitude_db", 20): (13.24, 4.94, 5.58),
    ("log_magnitude_db", 80): (12.07, 5.06, 5.57),
    ("convergence", 5): (0.219, 0.227, 0.613),
    ("convergence", 20): (0.204, 0.221, 0.335),
    ("convergence", 80): (0.225, 0.239, 0.346),
}


def beside_published(tables: VocoderTables) -> pd.DataFrame:
    """Empty unless the recordings are the published ones. A row needs the same system and model too."""
    plan, rows = tables.plan, []
    study = Request(study=str(STUDIES / "vctk.yml")).load().study
    assert isinstance(study, VocoderStudy)
    same = [
        "original",
        *(name for name, each in study.systems.items() if _is_same(plan.systems.get(name), each)),
    ]
    for label, found, means in _figures(tables, study) if _has_same_recordings(plan, study) else ():
        for system, published in zip(SYSTEMS, means, strict=False):
            own = select(found, system=system)
            if system in same and len(own) and (own["status"] == "measured").all():
                rows.append((label, system, own["value"].mean(), published, own["value"].mean() - published))
    return pd.DataFrame(rows, columns=["measure", "system", "this run", "published", "difference"])


def _figures(
    tables: VocoderTables, study: VocoderStudy
) -> Iterator[tuple[str, pd.DataFrame, tuple[float, ...]]]:
    """Each published figure's name, this run's rows for it, and the published means."""
    metrics = {metric.title: metric for metric in study.metrics}
    for (name, edit, span), means in SCORES.items():
        if (
            _is_same(part := tables.plan.metrics.get(name), metrics[name])
            and part
            and not has_other_checkpoint(part)
        ):
            label = tables.measures[name].label + (f", {edit:+d} st" if edit else "")
            yield label, select(tables.scores, metric=name, edit=edit, span=span), means
    bands = tables.bands.query("status != 'unscorable'").rename(columns={"delta_db": "value"})
    for (low, high), means in BANDS.items():
        yield f"{low}–{high} kHz, dB", select(bands, low_khz=low, high_khz=high), means
    for (name, ms), means in DISTANCES.items():
        label = f"{name.replace('_db', ', dB').replace('_', ' ')}, {ms} ms"
        yield label, select(tables.spectra, window_ms=ms).rename(columns={name: "value"}), means


def _has_same_recordings(plan: Plan, study: Any) -> bool:
    samples = {recording.id: recording.samples for recording in plan.recordings}
    frames = {name: count // FRAME + 1 for name, count in samples.items()}
    return (
        plan.corpus.kind == "vctk"
        and frames == study.corpus.listed()
        and EXAMPLE_SAMPLES.items() <= samples.items()
    )


def _is_same(part: Part | None, component: Any) -> bool:
    unimportant = {"checkpoints", "spans", "edits", "description", "delay_ms"}
    return (
        part is not None
        and not part.settings.get("delay_ms")
        and component.model_dump(mode="json", exclude=unimportant).items()
        <= ({"own_rate": False} | part.settings).items()
    )
