"""What a plug-in can be seen to depend on: the files that it names, and the code that it imports."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from itertools import islice, pairwise
from pathlib import Path
from typing import NamedTuple

from copysynth.core.errors import InputError
from copysynth.core.files import MARKER

TRACER = Path(__file__).with_name("imports.py")
PYTHON = re.compile(r"""(?:[^\s"'!]*/)?python[\d.]*(?![^\s"'])""")
# A shell script finds its neighbours through a variable, as in "$here/run.py" or "$(dirname "$0")/run.py".
OWN_FOLDER = re.compile(r"""(?:\$\{?\w+\}?|\$\([^)]*\))"?/""")
MOST_FILES_READ = 1000  # of one folder


class Reach(NamedTuple):
    files: list[Path]
    #: Versions, by distribution.
    packages: dict[str, str]


def pieces(words: Iterable[str]) -> list[str]:
    """Each word, and whatever in it could be a value: `--ckpt=best.pt` holds `best.pt`."""
    found: list[str] = []
    for word in words:
        parts = re.split(r"""[\s=,:;"'()|&<>]+""", word)
        quoted = re.findall(r"""["']([^"'\n]+)["']""", word)
        attached = [part[2:] for part in parts if re.match("-[A-Za-z].", part)]
        found += dict.fromkeys([word, word.partition("=")[2], *quoted, *parts, *attached])
    return [piece for piece in found if piece]


def named_files(words: Iterable[str], folder: Path) -> list[Path]:
    """The files that these words name, and those in the folders that they name. A log is no input."""
    general = {
        *folder.resolve().parents,
        folder.resolve(),
        Path.home(),
        Path(tempfile.gettempdir()),
        Path("/tmp"),
    }
    paths = [folder / os.path.expanduser(piece) for piece in pieces(words)]  # noqa: PTH111
    # os.path's tests answer False where Path's raise, as they do for a word too long to be a name.
    present = [path for path in paths if os.path.isfile(path) or os.path.isdir(path)]  # noqa: PTH112, PTH113
    present = [path for path in present if path.resolve().parts[1:2] not in [("proc",), ("sys",)]]
    inputs = [path for path in present if path.suffix != ".log" and path.resolve() not in general]
    return [file for path in inputs if not (path / MARKER).exists() for file in files_of(path)]


def files_of(path: Path) -> list[Path]:
    """A folder of very many files stands for them all, and is identified by their sizes and dates."""
    inside = (
        each for each in path.rglob("*") if each.is_file() and not {"__pycache__", ".git"} & {*each.parts}
    )
    files = sorted(islice(inside, MOST_FILES_READ + 1)) if path.is_dir() else [path]
    return files if len(files) <= MOST_FILES_READ else [path]


def trace(
    folder: Path,
    scripts: Sequence[Path] = (),
    modules: Sequence[str] = (),
    roots: Sequence[Path] = (),
    python: str = sys.executable,
) -> Reach:
    request = {"scripts": [*map(str, scripts)], "modules": list(modules), "roots": [*map(str, roots)]}
    # With -c, this file's own folder stays off the path.
    start = "import runpy, sys; del sys.path[0]; runpy.run_path(sys.argv.pop(1), run_name='__main__')"
    done = subprocess.run(
        [python, "-B", "-c", start, TRACER, json.dumps(request)],
        cwd=folder,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    if done.returncode:
        raise InputError(
            f"{python} could not list a plug-in's imports (it needs 3.8 or later): {done.stderr[-300:]}"
        )
    answer = json.loads(done.stdout.splitlines()[-1])
    return Reach([folder / file for file in answer["files"]], answer["packages"])


def command_reach(program: Path, arguments: Sequence[str], folder: Path) -> Reach:
    """Through shell scripts, console scripts and `python -m`, to the code at the end of them."""
    words, files, called = [str(program), *arguments], [program], {program}
    for word in words:  # grows, as each shell script adds its own lines
        programs = [path for piece in pieces([word]) if (path := _script_on_path(piece))]
        # What merely lies in a named folder, such as an environment's bin/, is not followed further.
        called |= {*programs, *(folder / os.path.expanduser(piece) for piece in pieces([word]))}  # noqa: PTH111
        for path in dict.fromkeys([*named_files([word], folder), *programs]):
            is_shell = path in called and (
                path.suffix == ".sh" or re.match(r"#!.*\b(ba|z|da)?sh\b", _opening(path))
            )
            if is_shell and not _interpreter(path) and (path not in files or word == str(program)):
                lines = path.read_text(errors="replace").splitlines()
                text = "\n".join(line for line in lines if not line.lstrip().startswith("#"))
                text = f"{path.parent}/".join(OWN_FOLDER.split(text))
                words += [] if text in words else [text]
            files += [] if path in files else [path]
    tokens = pieces(words)
    scripts = [path for path in files if path in called and (path.suffix == ".py" or _interpreter(path))]
    modules = [name for flag, name in pairwise(tokens) if flag == "-m" and re.fullmatch(r"[\w.]+", name)]
    named = [*filter(PYTHON.fullmatch, tokens), *filter(None, map(_interpreter, scripts))]
    modules += re.findall(r"\b(?:import|from) +(\w+)", " ".join(arguments)) if named else []
    if not scripts and not (modules and named):
        return Reach(files, {})
    python = next(filter(None, (shutil.which(folder / name) or shutil.which(name) for name in named)), None)
    roots = [folder, *(folder / piece for piece in tokens if os.path.isdir(folder / piece))]  # noqa: PTH112
    traced = trace(folder, scripts, modules, roots, python or sys.executable)
    return Reach([*files, *traced.files], traced.packages)


def _script_on_path(word: str) -> Path | None:
    found = shutil.which(word) if re.fullmatch(r"\w[\w.-]{0,100}", word) else None
    return Path(found) if found and _interpreter(Path(found)) else None


def _opening(path: Path) -> str:
    if not path.is_file():
        return ""
    with path.open("rb") as file:
        return file.read(1000).decode(errors="replace")


def _interpreter(path: Path) -> str | None:
    """The Python that a script asks for. Where its path is long, pip writes it on the second line."""
    first, second, *_ = [*_opening(path).splitlines(), "", ""]
    found = PYTHON.search(second if second.startswith("'''exec") else first)
    return found[0] if found and first.startswith("#!") else None
