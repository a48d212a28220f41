"""What the commands share: their options, and how they end."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, NoReturn

import typer
from typer import Argument, Option

FAULT, REFUSED, INCOMPLETE, STOPPED = 1, 2, 3, 4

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


def is_private(audio: bool | None) -> bool | None:
    return None if audio is None else not audio


def finish(lines: Iterable[str], status: int = 0) -> NoReturn:
    print("\n".join(lines))
    raise typer.Exit(status)


def leave(message: str, status: int) -> NoReturn:
    print(f"copysynth: {message}", file=sys.stderr)
    sys.exit(status)
