"""The plan joined with what was found: exactly one state for every planned identity."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from copysynth.plan.model import STAGES, Key, Plan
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
    counts = Counter(record[:2] for record in records)
    faults = {
        place: "its record is duplicated within one attempt" for place, count in counts.items() if count > 1
    }
    return faults | {
        record[:2]: "its record is inconsistent with its checksum"
        for record in records
        if not record.is_consistent
    }


def resolve(
    plan: Plan, records: list[Record], finished: Iterable[tuple[int, str]], arrays: Collection[str]
) -> dict[str, State]:
    """`arrays` are those in the store, and those that were pruned on purpose."""
    latest = {record.identity: record for record in records}
    last_attempt = {identity: attempt for attempt, identity in finished}
    faults, parts = faulty_records(records), plan.parts()
    states: dict[str, State] = {}
    stages: dict[str, str] = {}

    def state_of(key: Key) -> State:
        upstream, record = states.get(key.needs), latest.get(key.identity)
        if upstream and not upstream.record:
            what = UPSTREAM_NAMES.get(stages[key.needs], stages[key.needs])
            prefix = f"its {what} failed: " if upstream.status == "failed" else f"its {what}: "
            return (
                upstream
                if upstream.inherited
                else upstream._replace(reason=prefix + upstream.reason, inherited=True)
            )
        if record and record[:2] in faults:
            return State("invalid", faults[record[:2]], last_attempt.get(key.identity))
        if key.identity in last_attempt and (not record or record.attempt < last_attempt[key.identity]):
            return State("no_record", "it finished, but its record is gone", last_attempt[key.identity])
        if record and upstream and upstream.record and record.input != upstream.record.product:
            record = None  # made from a result that has since been replaced
        unavailable = parts[key.component].unavailable
        if not record or (unavailable and record.status == "failed"):
            return State("not_run", unavailable or "not tried yet, or interrupted")
        if record.array and record.array not in arrays:
            return State("no_record", "it finished, but its array is gone", record.attempt)
        return State(
            record.status, record.reason, record.attempt, record if record.status == "measured" else None
        )

    for key in sorted(plan.keys, key=lambda key: STAGES.index(key.stage)):
        if key.identity not in states:
            states[key.identity], stages[key.identity] = state_of(key), key.stage
    return states


def outstanding(
    plan: Plan, states: Mapping[str, State], pruned: Collection[str], only: str | None
) -> list[Key]:
    """One key for each piece of work that is left to do, with pruned results that it needs made again."""
    parts, wanted = plan.parts(), {}
    needed: set[str] = set()
    settled = {identity for identity, state in states.items() if state.status in SETTLED}
    unobtainable: set[str] = set()
    for key in sorted(plan.keys, key=lambda key: STAGES.index(key.stage)):
        if key.identity not in settled and (parts[key.component].unavailable or key.needs in unobtainable):
            unobtainable.add(key.identity)
    for key in sorted(plan.keys, key=lambda key: -STAGES.index(key.stage)):
        record, is_asked = states[key.identity].record, only in (None, key.system or key.condition)
        if key.identity in unobtainable or key.identity in wanted:
            continue
        if record and key.identity in needed and not record.array:
            needed.add(key.needs)
        elif (key.identity in needed and (not record or record.array in pruned)) or (
            is_asked and key.identity not in settled
        ):
            wanted[key.identity] = key
            needed.add(key.needs)
    return list(wanted.values())
