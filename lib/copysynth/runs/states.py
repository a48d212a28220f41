"""The plan joined with what was found: exactly one state for every planned identity."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from copysynth.plan.model import SOUND_STAGES, STAGES, Key, Plan
from copysynth.runs.ledger import Record

STATUSES = ("measured", "unscorable", "failed", "not_run", "no_record", "invalid")
SETTLED = ("measured", "unscorable")
UPSTREAM_NAMES = {"output": "synthesis", "alignment": "recognition"}


class State(NamedTuple):
    """Only `measured` has a `record` to take values from. Every other status has a reason."""

    status: str
    reason: str = ""
    attempt: int | None = None
    record: Record | None = None
    #: Whether the state is that of something which this key needs.
    inherited: bool = False


def faulty_records(records: list[Record]) -> dict[tuple[int, str], str]:
    """By attempt and identity."""
    counts = Counter(record.slot for record in records)
    faults = {
        place: "its record is duplicated within one attempt" for place, count in counts.items() if count > 1
    }
    return faults | {
        record.slot: "its record is inconsistent with its checksum"
        for record in records
        if not record.is_consistent
    }


def restoration(identity: str) -> str:
    """The identity under which a failure to make a pruned waveform again is recorded."""
    return f"restore-{identity}"


def resolve(
    plan: Plan,
    records: list[Record],
    finished: Iterable[tuple[int, str]],
    present: Collection[str],
    pruned: Collection[str] = (),
) -> dict[str, State]:
    """`present` are the arrays in the store, and `pruned` those that were removed on purpose."""
    latest = {record.identity: record for record in records}
    last_attempt = {identity: attempt for attempt, identity in finished}
    faults, parts = faulty_records(records), plan.parts()
    states: dict[str, State] = {}
    keys = {key.identity: key for key in plan.keys}

    def state_of(key: Key) -> State:
        upstream, record = states.get(key.needs), latest.get(key.identity)
        if upstream and not upstream.record:
            what = UPSTREAM_NAMES.get(keys[key.needs].stage, keys[key.needs].stage)
            prefix = f"its {what} failed: " if upstream.status == "failed" else f"its {what}: "
            return (
                upstream
                if upstream.inherited
                else upstream._replace(reason=prefix + upstream.reason, inherited=True)
            )
        if record and record.slot in faults:
            return State("invalid", faults[record.slot], last_attempt.get(key.identity))
        if key.identity in last_attempt and (not record or record.attempt < last_attempt[key.identity]):
            return State("no_record", "it finished, but its record is gone", last_attempt[key.identity])
        if record and upstream and upstream.record and record.input != upstream.record.product:
            record = None  # made from a result that has since been replaced
        unavailable = parts[key.component].unavailable
        if (
            not record
            and (sound := sound_of(key, keys))
            and (unrestored := latest.get(restoration(sound.identity)))
        ):
            made = states[sound.identity].record
            if made and made.array in pruned:
                return State("failed", unrestored.reason, unrestored.attempt)
        if not record or (unavailable and record.status == "failed"):
            return State("not_run", unavailable or "not tried yet, or interrupted")
        if record.array and record.array not in present and record.array not in pruned:
            return State("no_record", "it finished, but its array is gone", record.attempt)
        return State(
            record.status, record.reason, record.attempt, record if record.status == "measured" else None
        )

    for key in sorted(plan.keys, key=lambda key: STAGES.index(key.stage)):
        if key.identity not in states:
            states[key.identity] = state_of(key)
    return states


def sound_of(key: Key, keys: Mapping[str, Key]) -> Key | None:
    """The key of the waveform that this one is computed from."""
    while key.needs:
        key = keys[key.needs]
        if key.stage in SOUND_STAGES:
            return key
    return None


def outstanding(
    plan: Plan, states: Mapping[str, State], pruned: Collection[str], only: str | None
) -> list[Key]:
    """One key for each piece of work that is left, and for each pruned waveform that such work needs."""
    parts, keys = plan.parts(), {key.identity: key for key in plan.keys}
    in_order = sorted(plan.keys, key=lambda key: STAGES.index(key.stage))

    def pruned_sound(key: Key) -> Key | None:
        sound = sound_of(key, keys) if pruned else None
        return (
            sound if sound and (record := states[sound.identity].record) and record.array in pruned else None
        )

    unsettled = {identity for identity, state in states.items() if state.status not in SETTLED}
    unobtainable: set[str] = set()
    for key in (key for key in in_order if key.identity in unsettled):
        makers = [key, *filter(None, [pruned_sound(key)])]
        if key.needs in unobtainable or any(parts[maker.component].unavailable for maker in makers):
            unobtainable.add(key.identity)
    wanted: dict[str, Key] = {}
    needed: set[str] = set()
    for key in reversed(in_order):
        is_asked = key.identity in needed or only in (None, key.system or key.condition)
        if is_asked and key.identity in unsettled and key.identity not in unobtainable:
            wanted[key.identity] = key
            needed.add(key.needs)
            wanted |= {sound.identity: sound} if (sound := pruned_sound(key)) else {}
    return list(reversed(wanted.values()))


def in_general(reason: str, recording: str) -> str:
    """Without the recording's name or a measured length, so that like reasons fall together."""
    if recording in reason:
        reason = re.sub(rf"(?<![^\W_]){re.escape(recording)}(?![^\W_])", "<recording>", reason)
    return re.sub(r" \([\d.]+ (ms|s (of|for) [^)]*)\)", "", reason) if ")" in reason else reason
