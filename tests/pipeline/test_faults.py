import json

import pytest

from copysynth.results.selecting import select
from tests.support import plugin, speech, work_of, write_audio

REASONS = {
    "raise": "RuntimeError: the planted fault in …/",
    "segfault": "SIGSEGV",
    "hang": "time limit of 4 s",
    "memory": "ran out of memory",
    "killed": "SIGKILL",
    "exit": "SystemExit",
    "vanish": "exited with status 0",
    "nan": "NaN",
    "nothing": "returned nothing",
}


def plant(desk, reasons):
    """A recording named for each fault, and a sound one. Each one's length tells the plug-in what to do."""
    faults = ["sound", *reasons]
    for number, fault in enumerate(faults):
        write_audio(desk.folder / f"speech/{fault}.wav", speech()[: 16_000 + number])
    return plugin("Faulty", faults=faults)


def assert_each_costs_its_own_key(tables, scores, reasons):
    scores = scores.set_index("recording")
    assert scores["status"].to_dict() == dict.fromkeys(reasons, "failed") | {"sound": "measured"}
    assert {name: text for name, text in scores["reason"].items() if reasons.get(name, "") not in text} == {}
    assert scores["value"].count() == 1
    failed = [record for record in tables.run.records if record.status == "failed"]
    logs = [(tables.run.folder / "logs" / record.log_name).read_text() for record in failed]
    assert ["about to misbehave" in log for log in logs] == [True] * len(reasons)
    assert str(tables.run.folder.parent) not in (tables.run.folder / "results/results.json").read_text()


def test_a_faulty_system_costs_exactly_its_own_keys(desk):
    reasons = REASONS | {"silence": "silent", "half": "cut short"}
    systems = {"faulty": plant(desk, reasons), "neighbour": "psola"}
    tables = desk.study(systems=systems, limits={"seconds": 4, "memory_gb": 2}).run(jobs=2)
    faulty = select(tables.scores, system="faulty")
    assert_each_costs_its_own_key(tables, faulty, reasons)
    assert select(faulty, status="failed")["reason"].str.startswith("its synthesis failed").all()
    assert select(tables.bands, system="faulty", recording="nan")["status"].tolist() == ["failed"] * 2
    assert set(select(tables.scores, system="neighbour")["status"]) == {"measured"}
    assert tables.summary["rank"].isna().all()


def test_a_faulty_metric_costs_exactly_its_own_keys(desk):
    metrics = [plant(desk, REASONS) | {"name": "faulty", "better": "higher"}, "estoi"]
    tables = desk.study(metrics=metrics, limits={"seconds": 4, "memory_gb": 2}).run(jobs=2)
    assert_each_costs_its_own_key(tables, select(tables.scores, metric="faulty"), REASONS)
    assert set(select(tables.scores, metric="estoi")["status"]) == {"measured"}


def test_too_little_speech_is_unscorable_and_blocks_no_rank(desk):
    write_audio(desk.record(1).folder / "speech/brief.wav", speech()[4000:8000])
    tables = desk.study(systems={"a": "psola", "b": "opus"}).run()
    assert select(tables.scores, recording="brief")["status"].tolist() == ["unscorable"] * 2
    assert (sorted(tables.summary["rank"]), tables.run.is_complete) == ([1, 2], True)


def test_the_protocols_incident(desk):
    desk.record().study(systems={"mine": plugin("Vocoder"), "psola": "psola"})
    (desk.folder / "broken").touch()
    assert desk.run().summary["rank"].isna().all()
    (desk.folder / "broken").unlink()
    tables = desk.run(only="mine")
    assert sorted(tables.summary["rank"]) == [1, 2]
    assert work_of(tables, 2) == [
        (stage, r, "mine") for stage in ("bands", "output", "score") for r in ("r0", "r1")
    ]
    results = json.loads((desk.out / "results/results.json").read_text(), parse_constant=pytest.fail)
    assert [attempt["counts"].get("failed") for attempt in results["attempts"]] == [2, None]
    assert sum("slot 1" in record["reason"] for record in results["records"]) == 2


def test_only_limits_the_work_and_not_the_plan(desk):
    scores = desk.record(1).study(systems={"a": "copy", "b": "noise"}).run(only="b").scores
    assert scores.set_index("system")["status"].to_dict() == {"a": "not_run", "b": "measured"}
