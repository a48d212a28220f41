"""A result is reused exactly while all that made it is unchanged."""

import shutil
from importlib import metadata

import pytest

from tests.support import Desk, other_pystoi, plugin, speech, work_of, write_audio

SYSTEMS = {
    "mine": plugin("Vocoder") | {"files": ["weights.bin"]},
    "saved": {"kind": "folder", "path": "out/{recording}.wav"},
    "noise": {"kind": "noise"},
}


@pytest.fixture(scope="module")
def finished_desk(tmp_path_factory):
    desk = Desk(tmp_path_factory.mktemp("reuse")).record().study(systems=SYSTEMS)
    (desk.folder / "weights.bin").write_bytes(b"1")
    for number in range(2):
        write_audio(desk.folder / f"out/r{number}.wav", speech(number) / 2)
    desk.run()
    return desk


@pytest.fixture
def desk(finished_desk, tmp_path):
    """A moved copy, as every test here also shows that to change nothing."""
    return Desk(shutil.copytree(finished_desk.folder, tmp_path / "moved"))


def redone(desk):
    tables = desk.run()
    assert tables.run.is_complete
    return {work[1:] for work in work_of(tables, 2)}, " ".join(tables.run.attempts()[-1]["changes"])


def test_nothing_changed_opens_no_attempt(desk):
    assert len(desk.run().run.attempts()) == 1


def test_changed_audio_under_an_old_name(desk):
    write_audio(desk.folder / "speech/s1/r1.wav", speech(4))
    work, changes = redone(desk)
    assert work == {("r1", system) for system in SYSTEMS}
    assert "1 recording with changed audio: r1" in changes


def test_a_changed_saved_output(desk):
    write_audio(desk.folder / "out/r0.wav", speech(0) / 3)
    assert redone(desk)[0] == {("r0", "saved")}


def test_a_changed_setting(desk):
    work, changes = redone(desk.study(systems=SYSTEMS | {"noise": {"kind": "noise", "snr_db": 10}}))
    assert (work, "snr_db 20" in changes) == ({("r0", "noise"), ("r1", "noise")}, True)


@pytest.mark.parametrize("file", ["plugins.py", "weights.bin"])
def test_a_changed_source_or_model_file(desk, file):
    with (desk.folder / file).open("a") as changed:
        changed.write("\n")
    work, changes = redone(desk)
    assert (work, f"file {file}" in changes) == ({("r0", "mine"), ("r1", "mine")}, True)


def test_a_changed_library_version(desk, monkeypatch):
    site = other_pystoi(desk.folder)
    before = metadata.version("pystoi")
    monkeypatch.syspath_prepend(site)
    monkeypatch.setenv("PYTHONPATH", site)
    tables = desk.run()
    assert [stage for stage, _, _ in work_of(tables, 2)] == ["score"] * 6
    assert f"metric estoi: pystoi {before} → 9.0" in tables.run.attempts()[-1]["changes"]


def test_one_more_metric_is_only_its_own_work(desk):
    tables = desk.study(systems=SYSTEMS, metrics=["mcd", "estoi"]).run()
    assert len(work_of(tables, 2)) == 6
    assert set(map(tuple, tables.scores[["metric", "attempt"]].to_numpy())) == {("estoi", 1), ("mcd", 2)}


def test_one_worker_or_two_give_the_same_values(tmp_path):
    desk = Desk(tmp_path).record().study(systems={"apron": "apron", "world": "world"}, edits=[0, 3])
    one, two = (desk.run(jobs, out=tmp_path / f"run{jobs}") for jobs in (1, 2))
    assert set(one.scores["status"]) == {"measured"}
    for name in ("scores", "bands", "spectra"):
        assert getattr(one, name).equals(getattr(two, name))
