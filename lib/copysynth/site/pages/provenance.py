"""How to make this run again, what it was made with, whom to credit, and a methods paragraph."""

import shlex

from copysynth.results.export import csv_text
from copysynth.results.intervals import FEWEST_SPEAKERS, REPLICATES
from copysynth.site.markup import Html, bullets, edit_name, join, note, series, tag
from copysynth.site.page import Page
from copysynth.site.pages import frozen


def reproduce(page: Page) -> Html:
    links = [
        tag(
            "a",
            f"{name}.csv",
            href=page.file("tables", f"{name}.csv", _result_file(page, name)),
            download=f"{name}.csv",
        )
        for name in page.tables.FILES
    ]
    return join(
        tag("pre", tag("code", shlex.join(page.plan.command))),
        note(
            "Files are named without their folders. Verifying a run checks its records and files; it "
            "does not compute them again."
        ),
        tag("p.links", "Every value: ", links),
    )


def _result_file(page: Page, name: str) -> bytes:
    exported = page.run.folder / "results" / f"{name}.csv"  # just written, when a site is being built
    return exported.read_bytes() if page.site else csv_text(getattr(page.tables, name)).encode()


def identities(page: Page) -> Html:
    rows = [
        {
            "Name": name,
            "Identity": tag("code", part.identity[:12]),
            "Revision": part.revision,
            "Libraries": ", ".join(f"{library} {version}" for library, version in part.libraries.items()),
            "Files, by SHA-256": bullets(
                join(label, " ", tag("code", file.sha256)) for label, file in list(part.files.items())[:12]
            )
            if part.files
            else "",
        }
        for (_, name), part in page.plan.parts().items()
    ]
    environment = page.run.attempts()[-1]["environment"]
    packages = ", ".join(f"{name} {version}" for name, version in environment["packages"].items())
    return join(
        page.table("Hashes and versions", rows),
        note(
            "Plan ",
            tag("code", page.run.plan_digest),
            f". Python {environment['python']} on {environment['platform']}; {packages}.",
        ),
    )


def credits(page: Page) -> Html:
    parts = dict.fromkeys(part.credit for part in page.plan.parts().values() if part.credit)
    rules = ["The measures follow the rules of FA-Bench (Olewave)"] if page.plan.kind == "alignment" else []
    return join(frozen.credit(page), bullets([*parts, *rules]))


def methods(page: Page) -> Html:
    plan, coverage = page.plan, page.run.coverage()
    version = page.run.attempts()[-1]["environment"]["packages"]["copysynth"]
    systems = series(
        (name if name == part.kind else f"{name} ({part.kind})" for name, part in plan.systems.items()), 100
    )
    sentences = [
        (
            f"With copysynth {version} we compared {systems} on "
            f"{frozen.corpus_phrase(page)}{(', all synthetic speech' if plan.corpus['synthetic'] else '')}."
        )
    ]
    sentences += _vocoder_methods(page) if plan.kind == "vocoder" else _alignment_methods(page)
    sentences.append(
        f"Of {sum(coverage.values()):,} planned scores, {coverage.get('measured', 0):,} were measured."
    )
    return tag("blockquote", " ".join(sentences))


def _vocoder_methods(page: Page) -> list[str]:
    plan, summary = page.plan, page.vocoder.summary
    measured = summary.loc[summary["measured"] > 0, "metric"].unique()
    labels = series((page.vocoder.measures[metric]["label"] for metric in measured), 100)
    sentences = [
        (
            f"The first {plan.corpus['max_seconds']:g} s at most of each recording, at "
            f"{plan.rate / 1000:g} kHz, was resynthesized "
            f"{series(map(edit_name, plan.options['edits']), 100)}, where a system supports the edit."
        ),
        "Apart from any declared delay, outputs were neither aligned nor matched in level.",
        f"They were resampled with SciPy's polyphase filter and scored by {labels}; no listening test "
        "was run."
        if labels
        else "No metric gave a score.",
        "Systems were ranked only where each had a value for every scorable recording, and "
        "differences were paired by recording; no missing value was filled in.",
    ]
    if (
        plan.options["intervals"]
        and len({recording.speaker for recording in plan.recordings}) >= FEWEST_SPEAKERS
    ):
        sentences.append(
            "Intervals are 95% symmetric studentized bootstrap intervals over speakers "
            f"({REPLICATES:,} replicates)."
        )
    return sentences


def _alignment_methods(page: Page) -> list[str]:
    generated = [name for name, part in page.plan.conditions.items() if part.declared.get("generated")]
    return [
        f"The conditions were {series(page.plan.conditions, 100)}"
        + (f"; {series(generated)} used generated sources." if generated else "."),
        "The gold times are "
        f"{page.plan.corpus['gold']}{(' in origin' if page.plan.corpus['gold'] == 'unstated' else '')}.",
        "Following FA-Bench, phones were folded to 39 labels, units were matched by label first, and "
        "counts were pooled over utterances; the headline is the label-aware boundary F1 at 20 ms.",
        "An utterance that a system failed on counts as all deletions. Intervals are 95% bootstrap "
        "percentiles over utterances (1,000 replicates).",
    ]
