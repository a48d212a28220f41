"""Which code a Python program reaches by its imports, found without running any of it.

This file is run by the program's own interpreter, which may be an old one in another environment, so it
uses the standard library alone. It reads a request from its argument, and prints the answer as JSON.
"""

from __future__ import annotations

import ast
import json
import re
import sys
import sysconfig
from functools import cache
from importlib import machinery, metadata, util
from pathlib import Path

WEIGHTS = re.compile(r".+\.(pt|pth|ckpt|safetensors|onnx|npz|npy|bin|h5|pkl|gguf)")
LEVELS_UP, LONGEST_JOIN = 4, 4


class Tracer:
    def __init__(self) -> None:
        self.files: list[Path] = []
        self.packages: dict[str, str] = {}
        self.roots: list[str] = []
        self.seen: set[str] = set()

    def add_script(self, script: Path) -> None:
        self.roots.append(str(script.resolve().parent))
        self.add_file(script)

    def add_file(self, path: Path) -> None:
        if path in self.files:
            return
        self.files.append(path)
        try:
            nodes = list(ast.walk(ast.parse(path.read_bytes()))) if path.suffix in (".py", "") else []
        except (SyntaxError, ValueError):  # the worker reports it, as this plug-in's own failure
            return
        constants = [node for node in nodes if isinstance(node, ast.Constant)]
        constants.sort(key=lambda node: (node.lineno, node.col_offset))
        texts = [
            node.value for node in constants if isinstance(node.value, str) and _is_path_like(node.value)
        ]
        if re.search(rb"sys\.path|addsitedir", path.read_bytes() if nodes else b""):
            self.roots += _folders_named(texts, path)
        for name in sorted(_imported(nodes)):
            self.add_module(name)
        for text in filter(WEIGHTS.fullmatch, texts):
            for weights in (Path.cwd() / text, path.parent / text):
                if weights.is_file():
                    self.add_file(weights)

    def add_module(self, name: str, is_entry: bool = False) -> None:
        """The user's own code counts by its files, and a released package by its version."""
        name = name.partition(".")[0]
        own = (machinery.PathFinder.find_spec(name, [root]) for root in dict.fromkeys(self.roots))
        for spec in filter(None, [*own, None if name in ("__main__", "") else util.find_spec(name)]):
            folders = [Path(folder) for folder in spec.submodule_search_locations or ()]
            place = Path(spec.origin) if spec.has_location and spec.origin else next(iter(folders), None)
            if place is None or name == "copysynth" or str(place) in self.seen or _is_standard(place):
                continue
            self.seen.add(str(place))
            releases = _distributions(name) if _is_installed(place) else []
            self.packages.update({each.metadata["Name"]: each.version for each in releases})
            if is_entry or not releases or any(map(_is_from_source, releases)):
                inside = [file for folder in folders for file in sorted(folder.rglob("*"))]
                for file in inside if folders else [place]:
                    if file.suffix in (".py", ".so", ".pyd"):
                        self.add_file(file)


def _imported(nodes: list[ast.AST]) -> set[str]:
    names: set[str] = set()
    for node in nodes:
        if isinstance(node, ast.Import):
            names.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            names.add(node.module)
        elif isinstance(node, ast.Call) and node.args and isinstance(node.args[0], ast.Constant):
            called = getattr(node.func, "attr", getattr(node.func, "id", ""))
            names.update([str(node.args[0].value)] if called in ("import_module", "__import__") else [])
    return names


def _is_path_like(text: str) -> bool:
    return 0 < len(text.encode(errors="replace")) < 250 and text.isprintable()


def _folders_named(texts: list[str], source: Path) -> list[str]:
    """Every folder that this file could put on `sys.path`. One too many only costs a needless rerun."""
    bases = [Path.cwd(), *list(source.resolve().parents)[:LEVELS_UP]]
    found = list(bases)
    pieces = [re.sub("^~", str(Path.home()), text) for text in texts]
    for base in bases:
        for start, first in enumerate(pieces):
            for folder in (base / first, base / first.lstrip("/")):
                for following in [*pieces[start + 1 : start + LONGEST_JOIN], ""]:
                    if not folder.is_dir():
                        break
                    found.append(folder.resolve())
                    folder = folder / following
    return [str(folder) for folder in dict.fromkeys(found) if folder != folder.parent]


def _is_installed(path: Path) -> bool:
    return bool({"site-packages", "dist-packages"} & set(path.parts))


def _is_standard(path: Path) -> bool:
    return Path(sysconfig.get_path("stdlib")) in path.parents and not _is_installed(path)


def _is_from_source(release: metadata.Distribution) -> bool:
    """Installed by pip from a folder or a repository, so that its code can change under one version."""
    return bool(release.read_text("direct_url.json")) and "conda" not in (
        release.read_text("INSTALLER") or ""
    )


def _distributions(name: str) -> list[metadata.Distribution]:
    try:
        return [metadata.distribution(name)]
    except metadata.PackageNotFoundError:  # such as yaml, which PyYAML installs
        return [each for each, names in _top_level_names() if name in names]


@cache
def _top_level_names() -> list[tuple[metadata.Distribution, set[str]]]:
    listed = (
        (each, each.read_text("top_level.txt") or each.read_text("RECORD"))
        for each in metadata.distributions()
    )
    return [(each, set(re.findall(r"^\w+(?=[/.]|$)", text or "", re.MULTILINE))) for each, text in listed]


if __name__ == "__main__":
    sys.setrecursionlimit(20_000)
    request, tracer = json.loads(sys.argv[1]), Tracer()
    tracer.roots += request["roots"]
    for script in request["scripts"]:
        tracer.add_script(Path(script))
    for module in request["modules"]:
        tracer.add_module(module, is_entry=True)
    print(json.dumps({"files": [*map(str, tracer.files)], "packages": tracer.packages}))
