"""What the commands print about a run."""

from collections import Counter

from copysynth.core.errors import counted, some, tallied
from copysynth.runs.publishing import published
from copysynth.runs.run import Run
from copysynth.runs.states import SETTLED

MOST_REASONS = 8


def run_summary(run: Run) -> list[str]:
    states = ((key, run.states[key.identity]) for key in run.plan.keys)
    causes = Counter(
        f"{key.component[1]}: {state.status}: "
        f"{state.reason.replace(key.recording, '<recording>') if len(key.recording) > 3 else state.reason}"
        for key, state in states
        if state.status not in SETTLED and not state.inherited
    )
    lines = [
        f"{cause} ({counted(count, 'key')})" for cause, count in causes.most_common(MOST_REASONS)
    ] + run.plan.notices
    coverage = run.coverage()
    lines.append(f"{counted(sum(coverage.values()), 'key')}: {tallied(coverage)}.")
    site = published(run, "site")
    if site is None:
        return [*lines, "There is no report yet."]
    heard = sorted({clip["recording"] for clip in site["clips"].values()})
    lines.append(
        f"The site contains the audio of {some(heard, 12)} (--no-audio leaves it out)."
        if heard
        else "The site contains no audio."
    )
    state = "" if run.is_complete else " (incomplete)"
    return [
        *lines,
        f"Report{state if site['state'] == run.fingerprint else ' (older than the records)'}: "
        f"{run.folder / 'site' / 'index.html'}",
    ]


def run_status(run: Run) -> list[str]:
    stages = [
        f"  {stage}: {tallied(run.coverage(stage))}"
        for stage in dict.fromkeys(key.stage for key in run.plan.keys)
    ]
    attempts = [
        (
            f"  attempt {each['attempt']}, {each['started']}: "
            f"{tallied(each['counts'])}{'' if each['ended'] else ' (not ended)'}"
        )
        for each in run.attempts()
    ]
    return [run.plan.title, *stages, *attempts, *run_summary(run)]
