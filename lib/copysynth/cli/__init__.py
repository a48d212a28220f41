"""The command line. Each command imports what it needs, so that `--help` is instant."""

import io
import json
import signal
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Literal, NoReturn, cast

import typer
from typer import Argument, Option

from copysynth.core.errors import DISK_FULL, InputError, Stopped, counted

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
    from copysynth.cli import scoring
    from copysynth.core.files import write_atomically
    from copysynth.results.export import csv_text
    from copysynth.study.folders import folders_order

    order = folders_order(reference, outputs, metrics, delay_ms, baseline, out)
    if fail_if_worse and (not baseline or len(order.study.systems) < 2):
        raise InputError("--fail-if-worse needs a --baseline, and other outputs to compare with it")
    if csv and (csv.is_dir() or csv.resolve() in (reference.resolve(), order.study.corpus.root.resolve())):
        raise InputError(f"--csv must name a file of its own, not {csv}")
    with scoring.scored(order, jobs) as tables:
        print(scoring.as_json(tables) if as_json else "\n".join(scoring.as_lines(tables)), flush=True)
        if csv:
            write_atomically(csv, csv_text(tables.scores).encode())
        if fail_if_worse and (objections := scoring.objections(tables)):
            _leave("\n  ".join(["the check failed:", *objections]), FAULT)
        status = 0 if tables.run.is_complete else INCOMPLETE
    raise typer.Exit(status)


@app.command()
def report(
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
    from copysynth.cli.console import reused_plugins, run_summary
    from copysynth.runs.run import Run
    from copysynth.site.building import build_report
    from copysynth.study.request import Request

    order = Request(study=study, corpus=corpus, out=out, models=models, private=_private(audio)).load()
    attempt = build_report(order, jobs, only, scheduler, redo or (), notebooks)
    run = Run(attempt.folder)
    finish([*reused_plugins(run, attempt.number), *run_summary(run)], 0 if run.is_complete else INCOMPLETE)


def _private(audio: bool | None) -> bool | None:
    return None if audio is None else not audio


@app.command("notebooks")
def copy_notebooks(folder: Annotated[Path, Argument(help="A new or empty folder.")]) -> None:
    """Make your own copy of the report's notebooks, to change and give to `report --notebooks`."""
    from copysynth.site import building

    count = building.copy_notebooks(folder)
    finish([f"Wrote {counted(count, 'notebook')}. Next: copysynth report STUDY --notebooks {folder}"])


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
def render(run: RunFolder, audio: Audio = None, notebooks: Notebooks = None) -> None:
    """Write a run's tables and site again, from its records alone."""
    from copysynth.cli.console import run_summary
    from copysynth.site.building import render_run

    rendered = render_run(run, _private(audio), notebooks)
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
    folder: Annotated[Path, Argument(help="A new or empty folder.")],
    corpus: Corpus = None,
    out: Out = None,
) -> None:
    """Write the frozen inputs as WAV files that hold exactly their samples."""
    from copysynth.cli import inputs
    from copysynth.study.request import Request

    count = inputs.export_inputs(Request(study=study, corpus=corpus, out=out), folder)
    finish([f"Wrote {counted(count, 'input')} to {folder}."])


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
def score_alignments(
    gold: Annotated[Path, Argument(help="A JSONL, TextGrid or CTM file, or a folder of them.")],
    hypothesis: Annotated[Path, Argument(help="The same, or a recogniser's JSON with --format.")],
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
    format: Annotated[str | None, Option(help="The hypothesis's format, such as whisper or azure.")] = None,
    alphabet: Annotated[
        Literal["arpabet", "timit", "buckeye", "ipa"], Option(help="Of the hypothesis's phones.")
    ] = "arpabet",
    gold_alphabet: Annotated[
        Literal["arpabet", "timit", "buckeye", "ipa"], Option(help="Of the gold's phones.")
    ] = "arpabet",
    given_words: Annotated[
        bool, Option("--given-words", help="The system was given the gold's words.")
    ] = False,
) -> None:
    """Score word and phone times against gold, with bootstrap intervals."""
    from copysynth.alignment import standalone

    result = standalone.score_files(gold, hypothesis, format, alphabet, gold_alphabet, given_words)
    finish([json.dumps(result, allow_nan=False)] if as_json else standalone.as_lines(result))


def main() -> None:
    cast(io.TextIOWrapper, sys.stdout).reconfigure(errors="backslashreplace")  # as stderr does
    signal.signal(signal.SIGTERM, signal.default_int_handler)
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
