"""Users' own code: a Python object or a command. Identifying either runs none of it."""

import importlib
import importlib.util
import os
import re
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator, Mapping
from functools import cached_property
from importlib import metadata
from pathlib import Path
from typing import Any, ClassVar

from pydantic import Field, JsonValue, PrivateAttr, ValidationInfo, model_validator

from copysynth.components.base import Component
from copysynth.components.reach import Reach, command_reach, files_of, named_files, pieces, trace
from copysynth.core.errors import Failure, InputError, Unavailable
from copysynth.core.files import fill
from copysynth.core.seeding import seed_globals
from copysynth.core.settings import UserPath, study_folder

TEXT_SUFFIXES = {"", ".txt", ".out", ".err", ".csv", ".jsonl"}


class UserCode(Component):
    files: list[UserPath] = Field(default_factory=list)

    cost: ClassVar = 0.3

    _folder: Path = PrivateAttr()

    @model_validator(mode="after")
    def _remember_folder(self, info: ValidationInfo) -> "UserCode":
        self._folder = study_folder(info)
        return self

    @cached_property
    def reach(self) -> Reach:
        raise NotImplementedError

    def given(self) -> list[str]:
        """The words or settings that the study file hands to it."""
        raise NotImplementedError

    def arguments(self) -> list[str]:
        values = (piece for piece in pieces(self.given()) if not re.search(r"^-|\{\w+\}", piece))
        return [value for value in values if not os.path.exists(self._folder / value)]  # noqa: PTH110  never raises

    def gather(self, models: Path | None) -> dict[str, Path]:
        """Under names that say nothing of where the files are."""
        for declared in self.files:
            if not declared.exists():
                raise InputError(f"the declared file {declared} is absent")
        paths = [*self.reach.files, *(file for declared in self.files for file in files_of(declared))]
        labelled: dict[str, Path] = {}
        for number, path in enumerate(dict.fromkeys(paths), 1):
            labelled[f"{path.name} ({number})" if path.name in labelled else path.name] = path
        return labelled

    def may_change(self, path: Path) -> bool:
        return path.is_dir() or (
            path.suffix in TEXT_SUFFIXES and path not in [self.reach.files[0], *self.files]
        )


class PythonObject(UserCode):
    kind: str = "python"
    object: str = Field(pattern=r"^.+:\w+$")
    settings: dict[str, JsonValue] = Field(default_factory=dict)
    packages: list[str] = Field(default_factory=list)

    isolated: ClassVar[bool] = True

    def _script(self) -> Path | None:
        source = self.object.rpartition(":")[0]
        return self._folder / Path(source).expanduser() if source.endswith(".py") else None

    def given(self) -> list[str]:
        return list(_texts(self.settings))

    @cached_property
    def reach(self) -> Reach:
        script, module = self._script(), self.object.rpartition(":")[0]
        if script and not script.is_file():
            raise InputError(f"the plug-in's source {script} is absent")
        code = trace(self._folder, [script]) if script else trace(self._folder, modules=[module])
        if not code.files:
            raise InputError(
                f"the plug-in's package '{module}' is not installed; a file is named like my.py:Name"
            )
        return Reach([*code.files, *named_files(self.given(), self._folder)], code.packages)

    def versions(self) -> dict[str, str]:
        names = [*self.packages, *sorted(self.reach.packages)]
        return super().versions() | {name: metadata.version(name) for name in names}

    @cached_property
    def instance(self) -> Any:
        source, _, name = self.object.rpartition(":")
        os.chdir(self._folder)
        if "torch" in self.reach.packages:  # now, so that it is seeded even if a method imports it
            importlib.import_module("torch")
        seed_globals()
        if script := self._script():
            sys.path.insert(0, str(script.parent))
            module = sys.modules["copysynth_plugin"] = type(sys)("copysynth_plugin")
            module.__file__ = str(script)
            # Compiled afresh: a cached .pyc can outlive an edit made within the same second.
            exec(compile(script.read_bytes(), script, "exec"), vars(module))
        else:
            module = importlib.import_module(source)
        found = getattr(module, name)
        seed_globals()
        return found(**self.settings) if isinstance(found, type) else found

    def warm_up(self) -> None:
        self.instance  # noqa: B018

    def call(self, method: str, *arguments: Any) -> Any:
        """Seeded after loading, so that the first call draws the same numbers as any other."""
        function = getattr(self.instance, method)
        seed_globals()
        return function(*arguments)


def _texts(value: JsonValue) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)


class Command(UserCode):
    kind: str = "command"
    run: list[str] = Field(min_length=1)

    @property
    def takes_folders(self) -> bool:
        """Whether it is run once for many recordings, from {inputs} to {outputs}."""
        return any("{inputs}" in word for word in self.run)

    def _program(self) -> str:
        beside = self._folder / Path(self.run[0]).expanduser()
        program = shutil.which(beside) or shutil.which(self.run[0])
        if program is None:
            raise Unavailable(f"the program {Path(self.run[0]).name} is not on PATH or not executable")
        return program

    def given(self) -> list[str]:
        return self.run[1:]

    @cached_property
    def reach(self) -> Reach:
        return command_reach(Path(self._program()), self.given(), self._folder)

    def versions(self) -> dict[str, str]:
        try:
            return super().versions() | self.reach.packages
        except Unavailable:  # `gather` reports it
            return super().versions()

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
