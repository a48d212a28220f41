"""Whatever a plug-in can be seen to depend on is part of its identity."""

import sys
from importlib import metadata

import pytest

from copysynth.components.reach import command_reach
from copysynth.plan.parts import freeze_component
from copysynth.systems.external import CommandSystem, PythonSystem

IO = ["{input}", "{output}"]
FILES = {
    "best.pt": "1",
    "my checkpoints/step 2/model.bin": "1",
    "tool.py": "import yaml",
    "codec/__init__.py": "",
    "codec/cli.py": "from . import layers",
    "codec/layers.py": "",
    "bin/codec": f"#!{sys.executable}\nfrom installed.cli import main",
    "bin/run.sh": 'here=$(dirname "$0")\npython "$here/inner.py" "$@"',
    "bin/inner.py": "",
    "editable/installed/cli.py": "",
    "editable/installed/__init__.py": "",
    "vendor/src/model.py": "",
    "by_path.py": "import sys, pathlib\n"
    "sys.path.insert(0, str(pathlib.Path(__file__).parent / 'vendor' / 'src'))\nimport model",
    "by_install.py": "import installed",
    "by_name.py": "import torch\ntorch.load('best.pt')",
}


def command(*words):
    return CommandSystem, {"run": [*words, *IO]}


def python(source, **settings):
    return PythonSystem, {"object": f"{source}:Model", "settings": settings}


@pytest.fixture
def frozen(tmp_path, monkeypatch):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{sys.prefix}/bin", prepend=":")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "editable"))
    return lambda kind, given: (
        freeze_component(kind.model_validate(given, context={"folder": tmp_path}), None).part
    )


@pytest.mark.parametrize(
    ("system", "changed"),
    [
        (command("python", "tool.py", "--ckpt=best.pt"), "best.pt"),
        (command("python", "tool.py", "--model", "my checkpoints"), "my checkpoints/step 2/model.bin"),
        (command("sh", "-c", "python tool.py -c best.pt $0 $1"), "best.pt"),
        (command("python", "-m", "codec.cli"), "codec/layers.py"),
        (command("codec"), "editable/installed/cli.py"),
        (command("sh", "bin/run.sh"), "bin/inner.py"),
        (command("python", "by_path.py"), "vendor/src/model.py"),
        (python("tool.py", generator={"weights": ["best.pt"]}), "best.pt"),
        (python("by_path.py"), "vendor/src/model.py"),
        (python("by_install.py"), "editable/installed/cli.py"),
        (python("installed"), "editable/installed/cli.py"),
        (python("by_name.py"), "best.pt"),
    ],
    ids=str,
)
def test_a_changed_file_changes_the_identity_and_another_does_not(tmp_path, frozen, system, changed):
    before = frozen(*system).identity
    (tmp_path / "notes.txt").write_text("unrelated")
    assert frozen(*system).identity == before
    with (tmp_path / changed).open("a") as file:
        file.write("\n# changed")
    assert frozen(*system).identity != before


@pytest.mark.parametrize("system", [command("python", "tool.py"), python("tool.py")], ids=str)
def test_a_package_is_found_under_its_distributions_name(frozen, system):
    assert frozen(*system).libraries["PyYAML"] == metadata.version("PyYAML")


def test_scripts_that_merely_lie_in_a_named_folder_are_not_followed(tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "weights").touch()
    (tmp_path / "bin/other.sh").write_text("cat weights /proc")
    (tmp_path / "run.sh").write_text('PATH="$PWD/bin:$PATH" tool /proc')
    assert [path.name for path in command_reach(tmp_path / "run.sh", [], tmp_path).files] == [
        "run.sh",
        "other.sh",
    ]
