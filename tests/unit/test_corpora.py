import numpy as np
import pytest

from copysynth.core.errors import InputError
from copysynth.corpora.folder import CsvCorpus, FolderCorpus
from copysynth.plan.recordings import freeze_recordings
from tests.support import speech, write_audio

LIST = 'path,speaker,text\na/007.wav,01,"Yes, NA"\nb/話 1.wav,02,\n'


def frozen(corpus, rate=16_000):
    return freeze_recordings(corpus, rate, lambda audio: "")


def listed(folder, text):
    (folder / "list.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return [(entry.id, entry.speaker, entry.text) for entry in CsvCorpus(path=folder / "list.csv").entries()]


@pytest.mark.parametrize(
    "text",
    [
        LIST,
        "\ufeff" + LIST.replace("\n", "\r\n"),
        "Path;SPEAKER; Text \na/007.wav;01;Yes, NA\n;;\n\nb/話 1.wav;02;",
        "path\tspeaker\ttext\na\\007.wav\t01\tYes, NA\nb\\話 1.wav\t02\n",
        f"My recordings,,\n\n{LIST}",
        LIST.replace(", NA", ",\u00a0NA"),
    ],
)
def test_a_list_as_spreadsheets_save_it(tmp_path, text):
    assert listed(tmp_path, text) == [("007", "01", "Yes, NA"), ("話 1", "02", None)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (LIST.replace('"', ""), "line 2: more cells than the header"),
        (LIST.replace("speaker", "speakr"), "did you mean 'speaker'"),
        (LIST.replace("speaker", "Path"), "'path' is there twice"),
        (LIST.replace("path", "file"), "a column named 'path'"),
        (LIST + "c.wav,０１,", "are '01' and '０１' one speaker"),
        ("path,speaker\n", "lists no recordings"),
        (LIST + ",03,text", "line 4: the path is empty"),
        (LIST.replace('NA"', "NA"), "a quote is misplaced"),
        (LIST.encode("shift_jis"), "not UTF-8"),
        ("path\n" + "a.wav\n" * 20_001, "more than the limit of 20,000"),
    ],
    ids=lambda text: repr(text[-25:]),
)
def test_an_ambiguous_list_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        listed(tmp_path, text)


def test_a_folder_as_people_have_it(tmp_path):
    for name in ("山田/take 1.WAV", "b/take 1.flac", "b/p225_001_mic1.flac"):
        write_audio(tmp_path / name, speech(rate=44_100), 44_100)
    for stray in ("b/._take 1.wav", ".DS_Store"):
        (tmp_path / stray).write_bytes(b"\0\5\26\7")
    (tmp_path / "b/take 1.txt").write_text("Hello\r\nthere.\r\n")
    assert [(r.id, r.speaker, r.text, r.notes) for r in frozen(FolderCorpus(path=tmp_path))] == [
        ("p225_001", "b", None, ["resampled from 44100 Hz"]),
        ("b_take 1", "b", "Hello there.", ["resampled from 44100 Hz"]),
        ("山田_take 1", "山田", None, ["resampled from 44100 Hz"]),
    ]


def test_every_unusable_file_is_listed_in_one_message(tmp_path):
    sounds = {"constant": np.full(9000, 0.5), "finite": speech() * np.nan, "short": speech()[-900:]}
    for name, audio in (sounds | {"good": speech(), "truncated": speech()}).items():
        write_audio(tmp_path / f"{name}.wav", audio, subtype="FLOAT")
    (tmp_path / "empty.wav").touch()
    (tmp_path / "truncated.wav").write_bytes((tmp_path / "truncated.wav").read_bytes()[:30_000])
    with pytest.raises(InputError) as refusal:
        frozen(FolderCorpus(path=tmp_path))
    lines = str(refusal.value).splitlines()[1:]
    for cause, line in zip(["constant", "empty", "finite", "short", "truncated"], lines, strict=True):
        assert cause in line.partition(f"{cause}.wav: ")[2]


@pytest.mark.parametrize("ids", [("a", "a"), ("../a", "b"), ("..", "b")])
def test_an_id_must_be_a_name_of_its_own(tmp_path, ids):
    (tmp_path / "list.csv").write_text("path,id\na.wav,{}\nb.wav,{}\n".format(*ids))
    with pytest.raises(InputError, match="ids of their own"):
        frozen(CsvCorpus(path=tmp_path / "list.csv"))
