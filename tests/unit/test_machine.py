import sys

import pytest

from copysynth.core.privacy import scrub
from copysynth.runs.processes import worker_count
from tests.support import ROOT, finished

GB = 2**30


@pytest.mark.parametrize(
    "files",
    [
        {"cpu.max": "100000 100000"},
        {"cpu.cfs_quota_us": "50000", "cpu.cfs_period_us": "100000"},
        {"memory.max": str(GB)},
        {"memory.limit_in_bytes": str(GB)},
    ],
)
def test_workers_respect_a_cgroups_limits(tmp_path, monkeypatch, files):
    monkeypatch.setattr("os.sched_getaffinity", lambda pid: range(3), raising=False)
    (tmp_path / "memory.max").write_text("max")
    assert worker_count(0.3, tmp_path) == 3
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert worker_count(0.3, tmp_path) == 1


def test_workers_respect_the_available_memory(tmp_path):
    assert worker_count(100_000, tmp_path) == 1


def test_published_text_keeps_no_folder_or_secret(monkeypatch):
    monkeypatch.setenv("TOKEN", "0123456789abcdef")
    text = "'/home/a b/x.wav', /opt/y.pt, https://me:pw@example.org/z?key=1 or 0123456789abcdef, 1/2"
    assert scrub(text) == "'…/x.wav', …/y.pt, https://example.org/z or [environment], 1/2"


def test_help_loads_no_heavy_library():
    status, printed = finished([sys.executable, "-X", "importtime", "-m", "copysynth", "--help"])
    assert (status, "score-alignments" in printed) == (0, True)
    assert not [name for name in ("numpy", "pandas", "torch", "pydantic") if name in printed]


def test_without_conda_one_line_says_what_to_install(tmp_path):
    for tool in ("cat", "cksum", "dirname"):
        (tmp_path / tool).symlink_to(finished(["which", tool])[1].strip())
    for name in ("environment.yml", "pyproject.toml", "scripts/make_env.sh"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes((ROOT / name).read_bytes())
    status, printed = finished(["/bin/sh", tmp_path / "scripts/make_env.sh"], env={"PATH": str(tmp_path)})
    assert (status, printed.count("\n"), printed.startswith("Install micromamba")) == (1, 1, True)
