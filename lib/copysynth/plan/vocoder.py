"""The keys of a vocoder study. Each identity is the hash of all that goes into making it."""

from collections.abc import Iterator, Mapping
from typing import Any

from copysynth.core.hashing import identify
from copysynth.plan.model import Key, Recording
from copysynth.study import ORIGINAL, VocoderStudy
from copysynth.systems.external import FolderSystem

Identities = Mapping[tuple[str, str], str]
#: A key, and anything that its worker needs besides the recording and the upstream result.
Planned = tuple[Key, Any]


def vocoder_keys(
    study: VocoderStudy, recordings: list[Recording], identities: Identities, read_saved: bool = True
) -> Iterator[Planned]:
    references = {metric.title: metric.declared()["needs_reference"] for metric in study.metrics}
    for recording in recordings:
        outputs = []
        for key, extra in _synthesis_keys(study, recording, identities, read_saved):
            yield key, extra
            outputs += [key] if key.stage == "output" else []
        original = Key("output", identify(recording.master, study.rate), "", recording.id, ORIGINAL)
        for metric in study.metrics:
            identity, text = (
                identities["metrics", metric.title],
                recording.exact_text if metric.reads_text else None,
            )
            for span in metric.spans:
                scored = [] if references[metric.title] or span == "common" else [original]
                for output in scored + [output for output in outputs if span == "full" or output.edit == 0]:
                    made_from = identify(identity, span, text, output.identity)
                    needs = "" if output is original else output.identity
                    yield (
                        Key(
                            "score",
                            made_from,
                            needs,
                            recording.id,
                            output.system,
                            output.edit,
                            metric.title,
                            span,
                        ),
                        None,
                    )
        for output in (output for output in outputs if output.edit == 0):
            made_from = identify(identities["diagnostics", "bands"], recording.source_rate, output.identity)
            yield Key("bands", made_from, output.identity, recording.id, output.system), None


def _synthesis_keys(
    study: VocoderStudy, recording: Recording, identities: Identities, read_saved: bool
) -> Iterator[Planned]:
    for name, system in study.systems.items():
        analysis = identify(identities["systems", name], recording.master, study.rate)
        if system.analyzes:
            yield Key("analysis", analysis, "", recording.id, name), None
        for edit in filter(system.supports, study.edits):
            saved = (
                system.content(recording.id, edit)
                if read_saved and isinstance(system, FolderSystem)
                else None
            )
            made_from = identify(analysis, edit, float(system.delay_ms), saved)
            yield (
                Key("output", made_from, analysis if system.analyzes else "", recording.id, name, edit),
                saved,
            )
