"""Whatever the ledger holds, every planned key has exactly one state, and only a sound record is a value."""

from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from copysynth.plan.freezing import components_of
from copysynth.plan.keys import Inputs
from copysynth.plan.model import Part, Plan, Recording
from copysynth.plan.vocoder import vocoder_keys
from copysynth.runs.ledger import Record
from copysynth.runs.states import outstanding, resolve
from copysynth.study.model import VocoderStudy

EDITS = st.lists(st.sampled_from([-3, 3, 0.5]), unique=True).map(lambda edits: [0, *edits])
SYSTEMS = st.dictionaries(st.sampled_from("abc"), st.sampled_from(["world", "psola", "opus"]), min_size=1)
METRICS = st.lists(st.sampled_from(["estoi", "ecapa", "utmosv2"]), unique=True)
FATES = ["measured"] * 6 + ["failed", "absent", "gone", "doubled", "edited", "no array"]


def plan_of(systems, edits, metrics, count):
    study = VocoderStudy(
        corpus={"kind": "folder", "path": "."},
        systems=systems,
        edits=edits,
        metrics=metrics,
        check_edits=False,
    )
    recordings = [Recording(id=n, speaker="", master=n, samples=1, source_rate=48_000) for n in "xyz"[:count]]
    identities = {place: component.kind for place, component in components_of(study).items()}
    plan = Plan.model_construct(
        systems={}, keys=[k for k, _ in vocoder_keys(study, Inputs(recordings, identities, {}))]
    )
    for role, name in identities:
        getattr(plan, role)[name] = Part.model_construct(unavailable=None)
    return plan


@given(SYSTEMS, EDITS, METRICS, st.integers(1, 3))
def test_every_key_is_planned_exactly_once(systems, edits, metrics, count):
    keys = plan_of(systems, edits, metrics, count).keys
    outputs = sum(1 if kind == "opus" else len(edits) for kind in systems.values())
    each = {"estoi": len(systems), "ecapa": len(systems) + outputs, "utmosv2": outputs + 1}
    assert len({key.place for key in keys}) == len(keys)
    assert Counter(key.metric for key in keys if key.metric) == {name: count * each[name] for name in metrics}


@given(SYSTEMS, EDITS, METRICS, st.randoms(use_true_random=False))
def test_only_a_sound_record_on_sound_inputs_is_a_value(systems, edits, metrics, random):
    plan = plan_of(systems, edits, metrics, 2)
    keys = {key.identity: key for key in plan.keys}
    fates = {identity: random.choice(FATES) for identity in keys}
    records = []
    for identity, fate in fates.items():
        status = "failed" if fate == "failed" else "measured"
        record = Record(1, identity, "", status, "why", array=identity, input=keys[identity].needs).sealed()
        altered = {"absent": [], "gone": [], "doubled": [record] * 2, "edited": [record._replace(value="1")]}
        records += altered.get(fate, [record])
    finished = [(1, identity) for identity, fate in fates.items() if fate != "absent"]
    states = resolve(plan, records, finished, {name for name, fate in fates.items() if fate != "no array"})

    def expected(identity):
        upstream = expected(keys[identity].needs) if keys[identity].needs else "measured"
        named = {"absent": "not_run", "gone": "no_record", "no array": "no_record"}
        named |= {"doubled": "invalid", "edited": "invalid"}
        return named.get(fates[identity], fates[identity]) if upstream == "measured" else upstream

    assert {name: state.status for name, state in states.items()} == {name: expected(name) for name in keys}
    assert all(bool(s.record) == (s.status == "measured") and (s.record or s.reason) for s in states.values())
    left = [key.identity for key in outstanding(plan, states, (), None)]
    assert sorted(left) == sorted(name for name in keys if expected(name) != "measured")
