"""Every key's state, what went wrong, and the history of attempts."""

import json
import re
from collections import Counter

from copysynth.core.errors import counted, some
from copysynth.runs.states import STATUSES
from copysynth.site.markup import Html, bullets, join, note, series, status_name, tag
from copysynth.site.page import Page

MOST_REASONS, MOST_ATTEMPTS, MOST_CHANGES = 30, 50, 40
STAGE_NAMES = {"output": "synthesis", "score": "score", "cascade": "alignment"}


def _bar(counts: dict[str, int]) -> Html:
    parts = (tag(f"span.{status}", style=f"flex:{count}") for status, count in counts.items())
    return tag("span.states", parts, role="img", aria_label=_in_words(counts))


def _in_words(counts: dict[str, int]) -> str:
    return series(f"{count:,} {status_name(status)}" for status, count in counts.items()) or "nothing"


def bar(page: Page) -> Html:
    counts = page.run.coverage()
    return tag(
        "p.coverage",
        _bar(counts),
        tag("a", counted(sum(counts.values()), "planned score"), href="coverage.html"),
        f": {_in_words(counts)}.",
    )


def states(page: Page) -> Html:
    counts: dict[tuple[str, str], Counter[str]] = {}
    for key in page.plan.keys:
        counts.setdefault(
            (STAGE_NAMES.get(key.stage, key.stage), key.component[1] if key.stage != "bands" else ""),
            Counter(),
        )[page.run.states[key.identity].status] += 1
    rows = [
        {
            "Stage": stage,
            "Of": name,
            "At a glance": _bar({s: own[s] for s in STATUSES if own[s]}),
            "Planned": f"{own.total():,}",
        }
        | {status_name(status).capitalize(): f"{own[status]:,}" for status in STATUSES}
        for (stage, name), own in sorted(
            counts.items(),
            key=lambda item: list(dict.fromkeys(stage for stage, _ in counts)).index(item[0][0]),
        )
    ]
    return join(bar(page), page.table("Keys by state", rows))


def _alike(reason: str, recording: str) -> str:
    """So that reasons which differ only in the recording or a measured length fall together."""
    return re.sub(
        r" \([\d.]+ s (of|for) [\d.]+ s\)",
        "",
        re.sub(rf"(?<![^\W_]){re.escape(recording)}(?![^\W_])", "<recording>", reason),
    )


def reasons(page: Page) -> Html:
    grouped: dict[tuple[str, str], list[tuple[str, str]]] = {}
    for key in page.plan.keys:
        state = page.run.states[key.identity]
        if state.status != "measured":
            reason = (
                _alike(state.reason, key.recording)
                if key.recording in state.reason or ")" in state.reason
                else state.reason
            )
            grouped.setdefault((state.status, reason), []).append(
                (key.recording, key.system if state.inherited else key.component[1])
            )
    rows = [
        {
            "State": status_name(status),
            "Reason": reason,
            "Keys": f"{len(keys):,}",
            "Of": some(list(dict.fromkeys(name for _, name in keys)), 4),
            "Recordings": some(list(dict.fromkeys(name for name, _ in keys)), 3),
        }
        for (status, reason), keys in sorted(grouped.items(), key=lambda item: -len(item[1]))
    ]
    return page.table(
        "Keys without a value",
        rows,
        "The run folder's logs/ holds what each failure printed.",
        most=MOST_REASONS,
    ) or note("Every key was measured.")


def history(page: Page) -> Html:
    failures: dict[int, Counter[str]] = {}
    for record in page.run.records:
        if record.status == "failed" and record.is_consistent:
            _, recording, system, _, metric, _, condition, _ = json.loads(record.key)
            failures.setdefault(record.attempt, Counter())[
                f"{metric or system or condition}: {_alike(record.reason, recording)}"
            ] += 1
    rows = []
    for attempt in reversed(page.run.attempts()):
        changes = ([f"only {attempt['only']}"] if attempt["only"] else []) + attempt["changes"]
        failed = [
            f"{reason} ({count:,}×)"
            for reason, count in failures.get(attempt["attempt"], Counter()).most_common(3)
        ]
        rows.append(
            {
                "Attempt": attempt["attempt"],
                "Started, UTC": attempt["started"][:16].replace("T", " ")
                + ("" if attempt["ended"] else ", interrupted"),
                "Work recorded": _in_words(attempt["counts"]),
                "Changes": bullets(
                    [
                        *changes[:MOST_CHANGES],
                        *(["more, in results.json"] if len(changes) > MOST_CHANGES else []),
                    ]
                )
                if changes
                else "",
                "Failures": bullets(failed) if failed else "",
            }
        )
    return page.table(
        "Attempts", rows, "Newest first. No record is ever rewritten or removed.", most=MOST_ATTEMPTS
    )
