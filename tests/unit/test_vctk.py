import zipfile
from unittest.mock import patch

import pytest

from copysynth.core.errors import InputError
from copysynth.corpora.vctk import Vctk
from tests.support import frozen_recordings, serving, speech, write_audio

IDS = ["p225_001", "p225_004", "p315_002", "p315_003", "s5_001", "s5_002"]


def lay_out(folder, name="wav48_silence_trimmed/{0}/{1}_mic1.flac", rate=48_000, seconds=1):
    for number, recording in enumerate(IDS):
        speaker = recording.partition("_")[0]
        write_audio(folder / name.format(speaker, recording), speech(number, rate, seconds), rate)
        if speaker != "p315":
            (folder / "txt" / speaker).mkdir(parents=True, exist_ok=True)
            (folder / "txt" / speaker / f"{recording}.txt").write_text(f"Sentence {number}.\n")
    (folder / "speaker-info.txt").write_text("ID  AGE  GENDER\np225  23  F  English\ns5  22  F  British\n")
    return folder


def zipped(folder, target, zip64=False):
    with patch("zipfile.ZIP64_LIMIT", 100 if zip64 else 2**31), zipfile.ZipFile(target, "w") as archive:
        archive.writestr("the other 11 GB", bytes(5_000_000))
        for path in sorted(folder.rglob("*")):
            archive.write(path, path.relative_to(folder), zipfile.ZIP_DEFLATED)
    assert (b"PK\x06\x06" in target.read_bytes()) == zip64
    return target


def frozen(folder, **settings):
    (folder / "list.csv").write_text("Recording,Frames 5ms\np225_001,201.0\np315_002,201\ns5_002,201\n")
    corpus = Vctk(**{"recordings": folder / "list.csv"} | settings)
    return frozen_recordings(corpus, 48_000)


def test_the_zip_and_a_nested_folder_give_the_same_recordings(tmp_path):
    folder = lay_out(tmp_path / "data/VCTK/VCTK-Corpus-0.92")
    recordings = frozen(tmp_path, path=tmp_path / "data")
    assert recordings == frozen(tmp_path, path=zipped(tmp_path / "data", tmp_path / "v.zip"))
    assert recordings == frozen(tmp_path, path=folder)
    assert [(r.id, r.text, r.speaker_info) for r in recordings] == [
        ("p225_001", "Sentence 0.", "23 F English"),
        ("p315_002", None, ""),
        ("s5_002", "Sentence 5.", "22 F British"),
    ]


@pytest.mark.parametrize(
    ("layout", "cause"),
    [
        ({"name": "wav48/{0}/{1}.wav"}, "release 0.80"),
        ({"name": "wav48_silence_trimmed/{0}/{1}_mic2.flac"}, "only microphone 2"),
        ({"rate": 16_000}, "a resampled copy"),
        ({"seconds": 1.1}, "221 frames of 5 ms, expected 201"),
        ({"name": "{1}x.flac"}, "an incomplete copy"),
    ],
)
def test_the_wrong_copy_is_refused_with_its_likely_cause(tmp_path, layout, cause):
    with pytest.raises(InputError) as refusal:
        frozen(tmp_path, path=lay_out(tmp_path / "v", **layout))
    lines = str(refusal.value).splitlines()[1:]
    assert [line.split(":")[0].strip() for line in lines if cause in line] == [
        "p225_001",
        "p315_002",
        "s5_002",
    ]


def test_the_servers_outer_zip_is_told_from_the_corpus(tmp_path):
    with zipfile.ZipFile(tmp_path / "DS_10283_3443.zip", "w") as outer:
        outer.writestr("VCTK-Corpus-0.92.zip", b"")
    with pytest.raises(InputError, match=r"unpack VCTK-Corpus-0\.92\.zip from it"):
        frozen(tmp_path, path=tmp_path / "DS_10283_3443.zip")


def test_a_seeded_selection(tmp_path):
    def chosen(seed):
        corpus = Vctk(path=tmp_path, speakers=2, per_speaker=1, seed=seed)
        return tuple(entry.id for entry in corpus.entries())

    lay_out(tmp_path)
    assert chosen(0) == chosen(0)
    assert len({name.partition("_")[0] for name in chosen(0)}) == 2
    assert len({chosen(seed) for seed in range(8)}) > 2


@pytest.mark.parametrize("zip64", [False, True])
def test_only_the_members_are_fetched_and_only_once(tmp_path, loopback_downloads, zip64):
    archive = zipped(lay_out(tmp_path / "v"), tmp_path / "v.zip", zip64)
    with serving(tmp_path, refuses=lambda number: number == 3) as (address, sent):
        fetched = frozen(tmp_path, url=f"{address}/v.zip")
    assert 0 in sent
    assert sum(sent) < 1_000_000
    assert fetched == frozen(tmp_path, path=archive) == frozen(tmp_path, url=f"{address}/v.zip")


def test_an_interrupted_fetch_resumes(tmp_path, loopback_downloads):
    zipped(lay_out(tmp_path / "v"), tmp_path / "v.zip")
    with serving(tmp_path, refuses=lambda number: 4 <= number < 8) as (address, _):
        with pytest.raises(InputError, match="by hand"):
            frozen(tmp_path, url=f"{address}/v.zip")
        kept = {path: path.stat().st_mtime_ns for path in tmp_path.glob("cache/vctk/*/*.flac")}
        assert len(frozen(tmp_path, url=f"{address}/v.zip")) == 3
    assert kept
    assert all(path.stat().st_mtime_ns == written for path, written in kept.items())


def test_a_server_without_ranges_or_none_at_all_gets_the_way_by_hand(tmp_path, loopback_downloads):
    zipped(lay_out(tmp_path / "v"), tmp_path / "v.zip")
    with (
        serving(tmp_path, ranges=False) as (address, sent),
        pytest.raises(InputError, match=r"ranges.*by hand"),
    ):
        frozen(tmp_path, url=f"{address}/v.zip")
    assert len(sent) == 1
    with pytest.raises(InputError, match=r"no connection.*by hand"):
        frozen(tmp_path, url=f"{address}/v.zip")
