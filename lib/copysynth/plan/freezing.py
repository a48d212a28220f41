"""From a study to its plan, and to the local details that workers need to carry it out."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from copysynth.alignment.aligner import RATE
from copysynth.components.base import Component
from copysynth.core.errors import InputError, suggest
from copysynth.core.seeding import seeded_choice
from copysynth.plan.alignment import alignment_keys, read_saved
from copysynth.plan.model import SCORED_STAGES, Part, Plan, Recording
from copysynth.plan.parts import Frozen, freeze_component, public, require_libraries
from copysynth.plan.recordings import Keep, freeze_recordings
from copysynth.plan.vocoder import Planned, vocoder_keys
from copysynth.study import AlignmentStudy, Limits, Request, Study

EXAMPLES = 3
OPTIONS = {"seed", "edits", "intervals", "ranks_need", "baseline", "check_edits"}


class Draft(NamedTuple):
    plan: Plan
    components: dict[tuple[str, str], Frozen]
    #: By a key's identity, what its worker needs besides the recording and the upstream result.
    extras: dict[str, Any]
    limits: Limits
    #: Local folders, to be kept out of failures' reasons.
    private: list[Path]


def components_of(study: Study) -> dict[tuple[str, str], Component]:
    roles: dict[str, Any] = {"systems": study.systems}
    if isinstance(study, AlignmentStudy):
        roles["conditions"] = study.condition_components()
    else:
        roles |= {
            "metrics": {metric.title: metric for metric in study.metrics},
            "diagnostics": {"bands": study.bands()},
        }
    return {(role, name): component for role, named in roles.items() for name, component in named.items()}


def freeze(study: Study, request: Request, keep: Keep) -> Draft:
    components = components_of(study)
    require_libraries({name: component for (_, name), component in components.items()})
    rate = RATE if isinstance(study, AlignmentStudy) else study.rate
    recordings = freeze_recordings(study.corpus, rate, keep)
    examples = _examples(study, recordings)
    frozen = {place: freeze_component(component, study.models) for place, component in components.items()}
    identities = {place: each.part.identity for place, each in frozen.items()}
    notices: list[str] = []
    if isinstance(study, AlignmentStudy):
        saved, notices = read_saved(study, recordings)
        planned = list(alignment_keys(study, recordings, identities, saved))
    else:
        planned = list(vocoder_keys(study, recordings, identities))

    about = study.corpus.about()
    parts: dict[str, dict[str, Part]] = {}
    for (role, name), each in frozen.items():
        parts.setdefault(role, {})[name] = each.part
    corpus = public(study.corpus.model_dump(mode="json", exclude={"path", "url"}, warnings=False))
    options = {name: getattr(study, name) for name in sorted(OPTIONS) if hasattr(study, name)}
    plan = Plan.model_validate(
        {
            "kind": study.kind,
            "title": study.title,
            "command": request.command(),
            "rate": rate,
            "corpus": corpus | about.model_dump() | {"expected_size": study.corpus.expected_size()},
            "options": options
            | {"site_audio": not about.licensed if study.site.audio is None else study.site.audio},
            "recordings": recordings,
            "examples": examples,
            "notices": notices,
            "keys": [key for key, _ in planned],
            **parts,
        }
    )
    extras = {key.identity: extra for key, extra in planned if extra is not None}
    return Draft(plan, frozen, extras, study.limits, [request.file.parent, Path.home()])


def count_keys(study: Study) -> Counter[str]:
    """The scored keys by metric and span, or by system and tier. Nothing is decoded or fetched."""
    identities = dict.fromkeys(components_of(study), "")
    planned: Iterable[Planned]
    if isinstance(study, AlignmentStudy):
        recordings = [
            _unread(entry.id).model_copy(update={"gold": entry.gold}) for entry in study.corpus.entries()
        ]
        generated = study.model_copy(update={"musan": None, "rirs": None})
        planned = alignment_keys(generated, recordings, identities, read_saved(study, recordings)[0])
    else:
        planned = vocoder_keys(study, [*map(_unread, study.corpus.ids())], identities, read_saved=False)
    scored = (key for key, _ in planned if key.stage in SCORED_STAGES)
    return Counter(
        f"{key.metric} ({key.span})" if key.metric else f"{key.system} ({key.tier})" for key in scored
    )


def _unread(name: str) -> Recording:
    return Recording(id=name, speaker="", master="", samples=0, source_rate=0)


def _examples(study: Study, recordings: list[Recording]) -> list[str]:
    """Those that the study names, or a seeded choice from as many speakers as possible."""
    ids = [recording.id for recording in recordings]
    if study.examples is not None:
        for name in set(study.examples) - set(ids):
            raise InputError(f"examples: there is no recording '{name}'; {suggest(name, ids)}")
        return list(dict.fromkeys(study.examples))
    speakers = seeded_choice(list({recording.speaker for recording in recordings}), EXAMPLES, study.seed)
    own = ([recording.id for recording in recordings if recording.speaker == speaker] for speaker in speakers)
    chosen = [seeded_choice(names, 1, study.seed)[0] for names in own]
    return chosen + seeded_choice(
        [name for name in ids if name not in chosen], EXAMPLES - len(chosen), study.seed
    )
