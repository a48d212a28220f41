"""The command line. Each command imports what it needs, so that `--help` is instant."""

import atexit
import gc
import io
import json
import signal
import sys
from collections.abc import Iterable
from itertools import count
from pathlib import Path
from typing import Annotated, Literal, NoReturn, cast

import typer
from typer import Argument, Context, Option

from copysynth.alignment.intervals import Alphabet
from copysynth.core.errors import DISK_FULL, InputError, Stopped, counted, series
from copysynth.runs.launching import FOR_REPORTS, FOR_WORKERS, preloading

FAULT, REFUSED, INCOMPLETE, STOPPED = 1, 2, 3, 4

app = typer.Typer(
    help="Reproducible reports that compare speech vocoders and forced aligners.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

Study = Annotated[
    str,
    Argument(help="A study file, or demo, vctk, vctk-extended, codecs, alignment-demo, timit or buckeye."),
]
Corpus = Annotated[
    Path | None, Option(help="Other recordings; for VCTK, TIMIT and Buckeye studies, where the corpus is.")
]
Out = Annotated[Path | None, Option(help="The run folder.  [default: runs/STUDY]")]
Models = Annotated[Path | None, Option(help="A folder that holds model files, used before any download.")]
Jobs = Annotated[int | None, Option(min=1, max=1024, help="Workers.  [default: as cores and memory allow]")]
NewFolder = Annotated[Path, Argument(help="A new or empty folder.")]
RunFolder = Annotated[Path, Argument(help="A run folder.")]
Audio = Annotated[
    bool | None,
    Option(
        "--audio/--no-audio", help="--no-audio keeps audio and transcripts out of the site, until --audio."
    ),
]
Notebooks = Annotated[Path | None, Option(help="Your own copy of the notebooks, from `copysynth notebooks`.")]


def finish(lines: Iterable[str], status: int = 0) -> NoReturn:
    print("\n".join(lines))
    raise typer.Exit(status)


@app.command()
def score(
    context: Context,
    reference: Annotated[Path, Argument(help="The originals: a folder, a CSV list or one file.")],
    outputs: Annotated[list[Path], Argument(help="A folder, or one file, for each system.")],
    metrics: Annotated[
        str | None, Option(metavar="NAME,...", help="Or `papers`.  [default: pesq,stoi,estoi,mstft]")
    ] = None,
    csv: Annotated[Path | None, Option(help="Write every recording's scores to this file.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
    out: Annotated[Path | None, Option(help="Keep a run here, to reuse and to render.")] = None,
    jobs: Jobs = None,
    delay_ms: Annotated[float | None, Option(help="How late the outputs are.  [default: measured]")] = None,
    baseline: Annotated[Path | None, Option(help="The outputs that the others are compared with.")] = None,
    fail_if_worse: Annotated[
        bool,
        Option("--fail-if-worse", help="Exit 1 if a system is worse than the baseline, or lacks outputs."),
    ] = False,
) -> None:
    """Score folders of outputs against their originals, and print the table."""
    launcher = context.with_resource(preloading(FOR_WORKERS))
    from copysynth.cli.scoring import score_folders
    from copysynth.study.folders import folders_order

    order = folders_order(reference, outputs, metrics, delay_ms, baseline, out)
    if fail_if_worse and (not baseline or len(order.study.systems) < 2):
        raise InputError("--fail-if-worse needs a --baseline, and other outputs to compare with it")
    is_complete, objections = score_folders(order, jobs, launcher, csv, as_json, fail_if_worse)
    if objections:
        _leave("\n  ".join(["the check failed:", *objections]), FAULT)
    raise typer.Exit(0 if is_complete else INCOMPLETE)


@app.command()
def report(
    context: Context,
    study: Study = "demo",
    corpus: Corpus = None,
    out: Out = None,
    jobs: Jobs = None,
    only: Annotated[str | None, Option(help="Do only this system's work; the plan stays whole.")] = None,
    scheduler: Annotated[
        str | None, Option(help="A Dask scheduler whose workers share the run folder.")
    ] = None,
    models: Models = None,
    redo: Annotated[
        list[str] | None, Option(metavar="SYSTEM", help="Compute this system's, or metric's, results afresh.")
    ] = None,
    audio: Audio = None,
    notebooks: Notebooks = None,
) -> None:
    """Run a study and build its site, doing only what is missing or has changed."""
    launcher = context.with_resource(preloading(FOR_REPORTS))
    from copysynth.cli.console import reused_plugins, run_summary
    from copysynth.runs.run import Run
    from copysynth.site.building import build_report
    from copysynth.study.request import Request

    order = Request(study=study, corpus=corpus, out=out, models=models, private=_private(audio)).load()
    attempt = build_report(order, launcher, jobs, only, scheduler, redo or (), notebooks)
    run = Run(attempt.folder)
    finish([*reused_plugins(run, attempt.number), *run_summary(run)], 0 if run.is_complete else INCOMPLETE)


def _private(audio: bool | None) -> bool | None:
    return None if audio is None else not audio


@app.command("notebooks")
def copy_notebooks(folder: NewFolder) -> None:
    """Make your own copy of the report's notebooks, to change and give to `report --notebooks`."""
    from copysynth.site import building

    written = building.copy_notebooks(folder)
    finish([f"Wrote {counted(written, 'notebook')}. Next: copysynth report STUDY --notebooks {folder}"])


@app.command()
def plan(study: Study, corpus: Corpus = None) -> None:
    """Count a study's planned scores (its keys), without downloading or running anything."""
    from copysynth.plan.freezing import count_keys
    from copysynth.study.request import Request

    counts = count_keys(Request(study=study, corpus=corpus).load().study)
    finish([*(f"{count:>8}  {name}" for name, count in counts.items()), f"{counts.total()} keys"])


@app.command()
def init(
    corpus: Annotated[
        Path,
        Argument(help="A folder of audio, a CSV list, VCTK's zip, TIMIT, Buckeye, or audio with TextGrids."),
    ],
    out: Annotated[Path, Option(help="The study file to write.")] = Path("study.yml"),
    musan: Annotated[Path | None, Option(help="MUSAN's folder, for an alignment study.")] = None,
    rirs: Annotated[Path | None, Option(help="The simulated room responses (OpenSLR 28).")] = None,
    vocoder: Annotated[
        bool, Option("--vocoder", help="A vocoder study, even if the corpus has gold times.")
    ] = False,
) -> None:
    """Write a commented study file for a corpus."""
    from copysynth.study.starter import write_study

    write_study(corpus, out, musan, rirs, vocoder)
    finish([f"Wrote {out}. Next: copysynth report {out}"])


@app.command()
def status(run: RunFolder) -> None:
    """Show a run's keys by state, its attempts, and what is missing."""
    from copysynth.cli.console import run_status
    from copysynth.runs.run import Run

    opened = Run(run)
    finish(run_status(opened), 0 if opened.is_complete else INCOMPLETE)


@app.command()
def verify(run: RunFolder) -> None:
    """Check a run's hashes, ledger, tables and site against each other."""
    from copysynth.site import verifying

    faults = verifying.verify(run)
    finish(
        [*faults, f"{counted(len(faults), 'fault')} found." if faults else "No fault found."],
        FAULT if faults else 0,
    )


@app.command()
def reproduce(
    run: RunFolder,
    out: Annotated[Path | None, Option(help="A new folder.  [default: RUN-reproduced]")] = None,
    sample: Annotated[
        int | None, Option(min=1, help="Only this many recordings, chosen by the seed.")
    ] = None,
    jobs: Jobs = None,
    models: Models = None,
) -> None:
    """Compute a run afresh from its own inputs, and compare every value. This runs the study's code."""
    from copysynth.results import reproduction
    from copysynth.results.export import csv_text
    from copysynth.runs import reproducing
    from copysynth.runs.run import Run

    old = Run(run.resolve())
    names = (old.folder.with_name(f"{old.folder.name}-reproduced{f'-{n}' * (n > 1)}") for n in count(1))
    if plugins := [name for (_, name), part in old.plan.parts().items() if part.is_plugin]:
        print(f"This runs the study's own code for {series(plugins)}, from {run / 'study'}.", file=sys.stderr)
    folder = out.absolute() if out else next(name for name in names if not name.exists())
    new = reproducing.reproduce(old, folder, sample, jobs, models and models.absolute())
    table = reproduction.compared(old, new)
    (folder / "comparison.csv").write_text(csv_text(table), encoding="utf-8")
    outcomes = set(table["outcome"])
    is_partial = reproduction.NOT_REDONE in outcomes or not outcomes
    finish(
        [*reproduction.as_lines(table, old, new), f"Each result: {folder / 'comparison.csv'}"],
        FAULT if reproduction.DIFFERENT in outcomes else INCOMPLETE if is_partial else 0,
    )


@app.command()
def render(context: Context, run: RunFolder, audio: Audio = None, notebooks: Notebooks = None) -> None:
    """Write a run's tables and site again, from its records alone."""
    launcher = context.with_resource(preloading(FOR_REPORTS))
    from copysynth.cli.console import run_summary
    from copysynth.site.building import render_run

    rendered = render_run(run, launcher, _private(audio), notebooks)
    finish(run_summary(rendered), 0 if rendered.is_complete else INCOMPLETE)


@app.command()
def prune(run: RunFolder) -> None:
    """Remove a run's features, and the waveforms that are neither examples nor on its site."""
    from copysynth.runs import pruning

    files, size = pruning.prune(run)
    finish([f"Removed {counted(files, 'array')}, {size / 1e6:,.1f} MB."])


@app.command()
def export_inputs(
    study: Annotated[str, Argument(help="A study, or a run folder.")],
    folder: NewFolder,
    corpus: Corpus = None,
    out: Out = None,
) -> None:
    """Write the frozen inputs as WAV files that hold exactly their samples."""
    from copysynth.cli import inputs
    from copysynth.study.request import Request

    written = inputs.export_inputs(Request(study=study, corpus=corpus, out=out), folder)
    finish([f"Wrote {counted(written, 'input')} to {folder}."])


@app.command()
def listening_test(
    run: RunFolder,
    folder: NewFolder,
    kind: Literal["mushra", "mos", "abx"] = "mushra",
    system: Annotated[
        list[str] | None, Option(metavar="NAME", help="One to include.  [default: all but the anchors]")
    ] = None,
    recordings: Annotated[int, Option(min=1, max=240, help="How many, chosen by the study's seed.")] = 12,
    audio: Annotated[bool, Option("--audio", help="Share the audio of a private or licensed run.")] = False,
) -> None:
    """Write a blind listening test of a run's unedited outputs, as a folder of static files."""
    from copysynth.listening.making import make_test
    from copysynth.runs.run import Run

    parts = make_test(Run(run), folder, kind, system or [], recordings, audio)
    names = {item.recording for part in parts for item in part}
    sharing = (
        f"It has {len(parts)} parts, one for each listener. For equal numbers, hand out index.html?part=1 to "
        f"?part={len(parts)} in turn; otherwise each gets one at random."
    )
    finish(
        [
            f"Wrote a test of {counted(len(names), 'recording')}: {folder / 'index.html'}",
            *[sharing] * (len(parts) > 1),
            f"Its key stays in {run / 'listening'}. Put the files that come back in a folder, add "
            "`ratings: FOLDER` to the study, and run its report again.",
        ]
    )


@app.command()
def selftest() -> None:
    """Put signals with known answers through the measuring chain."""
    from copysynth.selftest import run_selftest

    gates = []
    for gate in run_selftest():
        print(f"{gate.status.upper()}  {gate.name}: {gate.detail}", flush=True)
        gates.append(gate.status == "pass")
    finish([f"{sum(gates)} of {len(gates)} gates pass."], 0 if all(gates) else FAULT)


@app.command()
def align(
    corpus: Annotated[Path, Argument(help="A folder of audio with transcripts, or a CSV list.")],
    folder: NewFolder,
    system: Literal["pocketsphinx", "ctc", "whisper"] = "pocketsphinx",
    model: Annotated[str | None, Option(help="For ctc or whisper: a Hugging Face name, or a folder.")] = None,
    jobs: Jobs = None,
) -> None:
    """Write a TextGrid for each recording. whisper times the words that it hears, not the transcript's."""
    from copysynth.cli.aligning import align_corpus

    outcomes = align_corpus(corpus, folder, system, model, jobs)
    failed = [f"Not aligned: {name}: {why}" for name, why in outcomes.items() if why]
    written = f"Wrote {len(outcomes) - len(failed):,} of {counted(len(outcomes), 'TextGrid')} to {folder}."
    finish([*failed, written], INCOMPLETE if failed else 0)


@app.command()
def export_alignments(run: RunFolder, folder: NewFolder) -> None:
    """Write an alignment study's audio and TextGrids, with the gold and the systems side by side."""
    from copysynth.cli import aligning
    from copysynth.runs.run import Run

    finish([f"Wrote {counted(aligning.export_alignments(Run(run), folder), 'TextGrid')} to {folder}."])


@app.command()
def score_alignments(
    gold: Annotated[Path, Argument(help="A JSONL, TextGrid or CTM file, or a folder of them.")],
    hypothesis: Annotated[Path, Argument(help="The same, or a recogniser's JSON with --format.")],
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
    format: Annotated[str | None, Option(help="The hypothesis's format, such as whisper or azure.")] = None,
    alphabet: Annotated[Alphabet, Option(help="Of the hypothesis's phones.")] = "arpabet",
    gold_alphabet: Annotated[Alphabet, Option(help="Of the gold's phones.")] = "arpabet",
    tiers: Annotated[
        str | None, Option(metavar="WORDS,PHONES", help="The hypothesis's, by name or number.")
    ] = None,
    gold_tiers: Annotated[str | None, Option(metavar="WORDS,PHONES", help="The gold's.")] = None,
    phone_map: Annotated[Path | None, Option(help="Two columns: a label, and what to read it as.")] = None,
    given_words: Annotated[
        bool, Option("--given-words", help="The system was given the gold's words.")
    ] = False,
) -> None:
    """Score word and phone times against gold, with bootstrap intervals."""
    from copysynth.alignment import standalone

    sides = (
        standalone.Side(gold, None, gold_alphabet, gold_tiers),
        standalone.Side(hypothesis, format, alphabet, tiers),
    )
    result = standalone.score_files(*sides, given_words, phone_map)
    finish([json.dumps(result, allow_nan=False)] if as_json else standalone.as_lines(result))


def main() -> None:
    cast(io.TextIOWrapper, sys.stdout).reconfigure(errors="backslashreplace")  # as stderr does
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    gc.set_threshold(50_000)  # a command mostly imports and builds, so frequent collections find nothing
    atexit.register(gc.freeze)  # nor does the last one, which takes a fifth of a second
    try:
        app()
    except InputError as error:
        _leave(str(error), REFUSED)
    except Stopped as error:
        _leave(f"{error}\nFinished work is kept; run the same command to go on.", STOPPED)
    except OSError as error:
        is_full = error.errno in DISK_FULL
        _leave(
            f"{('the disk is full; finished work is kept. ' if is_full else '')}{error}",
            STOPPED if is_full else REFUSED,
        )


def _leave(message: str, status: int) -> NoReturn:
    print(f"copysynth: {message}", file=sys.stderr)
    sys.exit(status)
