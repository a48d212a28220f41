"""Users' own code: a Python object or a command. Identifying either runs none of it."""

import ast
import contextlib
import importlib
import importlib.util
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Mapping
from functools import cached_property
from importlib import metadata
from pathlib import Path
from typing import Any, ClassVar

from pydantic import Field, JsonValue, PrivateAttr, ValidationInfo, model_validator

from copysynth.components.base import Component
from copysynth.core.errors import Failure, InputError, Unavailable
from copysynth.core.files import fill
from copysynth.core.settings import UserPath, study_folder

SCRIPT_SUFFIXES = {".py", ".sh", ".js", ".pl", ".rb", ".r", ".m", ".jl", ".praat"}


class UserCode(Component):
    files: list[UserPath] = Field(default_factory=list)

    cost: ClassVar = 0.3

    _folder: Path = PrivateAttr()

    @model_validator(mode="after")
    def _remember_folder(self, info: ValidationInfo) -> "UserCode":
        self._folder = study_folder(info)
        return self

    def _labelled(self, found: list[Path]) -> dict[str, Path]:
        """`found` and the declared files, under names that say nothing of where they are."""
        paths = list(found)
        for declared in self.files:
            if not declared.exists():
                raise InputError(f"the declared file {declared} is absent")
            inside = (p for p in sorted(declared.rglob("*")) if p.is_file() and "__pycache__" not in p.parts)
            paths += inside if declared.is_dir() else [declared]
        labelled: dict[str, Path] = {}
        for number, path in enumerate(dict.fromkeys(paths), 1):
            labelled[f"{path.name} ({number})" if path.name in labelled else path.name] = path
        return labelled


class PythonObject(UserCode):
    kind: str = "python"
    object: str = Field(pattern=r"^.+:\w+$")
    settings: dict[str, JsonValue] = Field(default_factory=dict)
    packages: list[str] = Field(default_factory=list)

    isolated: ClassVar[bool] = True

    def _script(self) -> Path | None:
        source = self.object.rpartition(":")[0]
        return self._folder / Path(source).expanduser() if source.endswith(".py") else None

    def _sources(self) -> tuple[list[Path], set[str]]:
        if script := self._script():
            if not script.is_file():
                raise InputError(f"the plug-in's source {script} is absent")
            return python_sources(script)
        package = self.object.rpartition(":")[0].partition(".")[0]
        spec = importlib.util.find_spec(package)
        if spec is None:
            raise InputError(
                f"the plug-in's package '{package}' is not installed; a file is named like my.py:Name"
            )
        inside = [
            p for folder in spec.submodule_search_locations or [] for p in sorted(Path(folder).rglob("*.py"))
        ]
        return inside or [Path(str(spec.origin))], {package}

    def gather(self, models: Path | None) -> dict[str, Path]:
        return self._labelled(self._sources()[0])

    def versions(self) -> dict[str, str]:
        versions = super().versions() | {name: metadata.version(name) for name in self.packages}
        for name in sorted(self._sources()[1] - {"copysynth"}):
            with contextlib.suppress(metadata.PackageNotFoundError):
                versions[name] = metadata.version(name)
        return versions

    @cached_property
    def instance(self) -> Any:
        source, _, name = self.object.rpartition(":")
        os.chdir(self._folder)
        if script := self._script():
            sys.path.insert(0, str(script.parent))
            module = sys.modules["copysynth_plugin"] = type(sys)("copysynth_plugin")
            module.__file__ = str(script)
            # Compiled afresh: a cached .pyc can outlive an edit made within the same second.
            exec(compile(script.read_bytes(), script, "exec"), vars(module))
        else:
            module = importlib.import_module(source)
        found = getattr(module, name)
        return found(**self.settings) if isinstance(found, type) else found


class Command(UserCode):
    kind: str = "command"
    run: list[str] = Field(min_length=1)

    def _program(self) -> str:
        beside = self._folder / Path(self.run[0]).expanduser()
        program = shutil.which(beside) or shutil.which(self.run[0])
        if program is None:
            raise Unavailable(f"the program {Path(self.run[0]).name} is not on PATH or not executable")
        return program

    def gather(self, models: Path | None) -> dict[str, Path]:
        named = [self._folder / word for word in self.run[1:] if Path(word).suffix.lower() in SCRIPT_SUFFIXES]
        scripts = [path for path in named if len(path.name) < 256 and path.is_file()]
        imported = [
            path for script in scripts if script.suffix == ".py" for path in python_sources(script)[0]
        ]
        return self._labelled([Path(self._program()), *scripts, *imported])

    def execute(self, values: Mapping[str, object]) -> str:
        """Run in the study's folder, without a shell, and return what the command printed."""
        words = [fill(word, values) for word in self.run[1:]]
        program = next(iter(self._paths.values()))
        # Standard error goes straight to the key's log, which outlives a hang or a crash.
        done = subprocess.run(
            [program, *words], cwd=self._folder, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE
        )
        printed = done.stdout.decode(errors="replace")
        print(printed, end="", flush=True)
        if done.returncode:
            raise CommandFailure(f"the command {how_it_ended(done.returncode)}")
        return printed


class CommandFailure(Failure):
    """Its reason gains the last line of the log."""


def how_it_ended(returncode: int) -> str:
    if returncode >= 0:
        return f"exited with status {returncode}"
    hint = ", as when memory runs out" if -returncode == signal.SIGKILL else ""
    return f"was killed by {signal.Signals(-returncode).name} ({signal.strsignal(-returncode)}){hint}"


def python_sources(script: Path) -> tuple[list[Path], set[str]]:
    """The script with every neighbouring module that it imports, and the other packages that they import."""
    sources, packages = [script], set()
    for source in sources:
        for name in sorted(_imported_names(source)):
            beside = [*script.parent.glob(f"{name}.py"), *sorted((script.parent / name).rglob("*.py"))]
            sources += [path for path in beside if path not in sources]
            packages |= set() if beside else {name}
    return sources, packages - sys.stdlib_module_names


def _imported_names(source: Path) -> set[str]:
    try:
        nodes = list(ast.walk(ast.parse(source.read_bytes())))
    except SyntaxError:  # the worker reports it, against this plug-in's own keys
        return set()
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    names += [
        node.module for node in nodes if isinstance(node, ast.ImportFrom) and node.module and not node.level
    ]
    return {name.partition(".")[0] for name in names}
