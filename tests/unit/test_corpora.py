import numpy as np
import pytest

from copysynth.core.errors import InputError
from copysynth.corpora.folder import CsvCorpus, FolderCorpus
from copysynth.study.request import Request
from tests.support import SHARED, needs_shared, speech, write_audio
from tests.support import frozen_recordings as frozen

LIST = 'path,speaker,text\na/007.wav,01,"Yes, NA"\nb/話 1.wav,02,\n'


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


SAID = ['"Bring these, she said.', 'From the store."']
LAYOUTS = {
    "librispeech": (
        ["19/198/19-198-0000.flac", "26/495/26-495-0000.flac"],
        {
            "19/198/19-198.trans.txt": f"19-198-0000 {SAID[0]}\n",
            "26/495/26-495.trans.txt": f"26-495-0000 {SAID[1]}",
        },
        ["19", "26"],
    ),
    "libritts": (
        ["19/198/19_198_000000_000000.wav", "19/227/19_227_000000_000001.wav"],
        {
            "19/198/19_198_000000_000000.normalized.txt": SAID[0],
            "19/227/19_227_000000_000001.normalized.txt": SAID[1],
        },
        ["19", "19"],
    ),
    "arctic": (
        ["aaa/wav/arctic_a0001.wav", "bbb/wav/arctic_a0001.wav"],
        {
            f"{name}/etc/txt.done.data": f'( arctic_a0001 "{text}" )'
            for name, text in zip(["aaa", "bbb"], SAID, strict=True)
        },
        ["aaa", "bbb"],
    ),
    "ljspeech": (
        ["lj/wavs/LJ001-0001.wav", "lj/wavs/LJ002-0001.wav"],
        {"lj/metadata.csv": f"LJ001-0001|1|{SAID[0]}\nLJ002-0001|2|{SAID[1]}\n"},
        ["lj", "lj"],
    ),
    "common voice": (
        ["clips/a.mp3", "clips/b.mp3"],
        {"test.tsv": f"client_id\tpath\tsentence\nx\ta.mp3\t{SAID[0]}\ny\tb.mp3\t{SAID[1]}\n"},
        ["x", "y"],
    ),
    "kaldi": (
        ["audio/a.flac", "audio/b.flac"],
        {
            "wav.scp": "u audio/a.flac\nv flac -c -d -s audio/b.flac |",
            "utt2spk": "u x\nv y",
            "text": f"u {SAID[0]}\nv {SAID[1]}",
        },
        ["x", "y"],
    ),
    "kaldi segments": (
        ["a.wav"],
        {"wav.scp": "r a.wav", "segments": "u r 0 0.5\nv r 0.5 1.2", "text": f"u {SAID[0]}\nv {SAID[1]}"},
        ["unknown"] * 2,
    ),
    "flat, named": (
        ["p225_001.wav", "p226_001.wav"],
        {"p225_001.TXT": SAID[0], "p226_001.lab": '0 10 sil\n10 20 From\n20 30 the\n30 40 store."'},
        ["p225", "p226"],
    ),
    "flat": (["first.wav", "second.wav"], {"first.txt": SAID[0], "second.lab": SAID[1]}, ["unknown"] * 2),
    "two spellings": (
        ["a/Jos\u00e9/1.wav", "b/Jose\u0301/2.wav"],
        {"a/Jos\u00e9/1.txt": SAID[0], "b/Jose\u0301/2.txt": SAID[1]},
        ["Jos\u00e9"] * 2,
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_corpus_is_read_as_it_comes(tmp_path, layout):
    sounds, texts, speakers = LAYOUTS[layout]
    for number, name in enumerate(sounds):
        write_audio(tmp_path / name, speech(number))
    for name, text in texts.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    recordings = frozen(FolderCorpus(path=tmp_path))
    assert [(each.speaker, each.text) for each in recordings] == list(zip(speakers, SAID, strict=True))
    assert len({each.master for each in recordings}) == 2


@needs_shared
@pytest.mark.parametrize(
    ("name", "speakers"),
    [
        ("librispeech", 2),
        ("arctic", 2),
        ("ljspeech", 1),
        ("common-voice", 2),
        ("kaldi", 2),
        ("open-quote.tsv", 2),
    ],
)
def test_the_samples_of_real_layouts(name, speakers):
    recordings = frozen(Request(corpus=SHARED / "user-files/corpora" / name).load().study.corpus)
    assert (len({each.speaker for each in recordings}), [bool(each.text) for each in recordings]) == (
        speakers,
        [True] * 4,
    )


def test_a_quotation_mark_swallows_no_rows(tmp_path):
    text = f'path\tspeaker\ttext\na.wav\tp\t{SAID[0]}\nb.wav\tp\t{SAID[1]}\nc.wav\tq\t"Say ""hi"""\n'
    assert [row[2] for row in listed(tmp_path, text)] == [*SAID, 'Say "hi"']
    with pytest.raises(InputError, match="runs over other rows"):
        listed(tmp_path, text.replace(",", "").replace("\t", ","))


def test_one_name_in_two_unicode_forms_is_one_speaker(tmp_path):
    assert {row[1] for row in listed(tmp_path, "path,speaker\na.wav,Jos\u00e9\nb.wav,Jose\u0301\n")} == {
        "Jos\u00e9"
    }


@pytest.mark.parametrize("link", ["b.wav", "more"])
def test_a_dangling_link_and_floats_at_int16_scale_are_named(tmp_path, link):
    write_audio(tmp_path / "a.wav", speech())
    (tmp_path / link).symlink_to(tmp_path / "unmounted")
    with pytest.raises(InputError, match=f"{link}.* is a link to"):
        frozen(FolderCorpus(path=tmp_path))
    (tmp_path / link).unlink()
    write_audio(tmp_path / "a.wav", 32768 * speech(), subtype="FLOAT")
    with pytest.raises(InputError, match="floats at int16 scale"):
        frozen(FolderCorpus(path=tmp_path))
