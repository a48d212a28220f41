"""Ratings from lists. Apart from the shared sample's, they are made up here."""

import pytest

from copysynth import InputError
from tests.support import SHARED, needs_shared, speech, write_audio

HEADER = "listener,recording,system,rating\n"


def rated(desk, text, **settings):
    (desk.folder / "ratings.csv").write_text(text, encoding="utf-8")
    return desk.study(ratings="ratings.csv", measure_bands=False, **settings).run()


@needs_shared
def test_the_real_mushra_test(desk):
    root = SHARED / "codec-mushra"
    expected = {"audiodec": 66.71, "bvrnn-5.5": 60.44, "bvrnn-1.4": 54.28, "bvrnn-5.5-16k": 48.64}
    expected |= {"bvrnn-1.4-16k": 47.30, "lyra-6": 45.55, "lyra-3.2": 29.64}
    systems = {name: {"kind": "folder", "path": str(root / name), "delay_ms": 0} for name in expected}
    corpus = {"kind": "csv", "path": str(root / "recordings.csv")}
    tables = rated(
        desk,
        (root / "ratings.csv").read_text(),
        corpus=corpus,
        systems=systems,
        rate=24_000,
        metrics=["mstft"],
    )
    means = tables.listeners.set_index("system")
    assert set(tables.ratings.query("status == 'screened'")["listener"]) == {"L06", "L17"}
    assert means["mean"].to_dict() == pytest.approx(
        expected | {"original": 99.07, "anchor": 19.42}, abs=0.005
    )
    assert (set(means["ratings"]), list(means["rank"].dropna().index)) == ({152}, list(expected))
    assert tables.agreement.loc[0, ["n", "spearman"]].tolist() == pytest.approx([112, -0.521], abs=0.001)
    assert tables.rating_notices == ["'anchor' was rated, but has no audio in this study."]


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "a,r0,copy,75.5\na,r0,original,100\na,r0,copy,75.5\n",
        "\ufeffListener;Recording;System;Rating;\r\na;r0; copy ;75,5;\r\n;;;;\r\na;r0;Reference;100;\r\n",
        "session_test_id,email,session_uuid,trial_id,rating_stimulus,rating_score,rating_time,rating_comment\n"
        't,someone@example.org,a,r0,copy,75.5,9,"thin, but '
        'fine"\nt,someone@example.org,a,r0,reference,100,9,\n',
    ],
)
def test_lists_as_they_are_saved(desk, text):
    tables = rated(desk.record(1), text)
    assert tables.listeners[["system", "ratings", "mean"]].to_numpy().tolist() == [
        ["original", 1, 100],
        ["copy", 1, 75.5],
    ]
    assert not [path for path in desk.out.glob("results/*") if "example.org" in path.read_text()]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("a,r0,copy,101", "line 2: the rating 101 is outside 0 to 100"),
        ("a,r0,copy,4\nb,r0,copy,3\nc,r0,copy,2\nd,r0,copy,55", "line 5: the rating 55 is outside 1 to 5"),
        ("a,r0,copy,good", "'good' is not a number"),
        ("a,r0,copy,nan", "'nan' is not a number"),
        ("a,r00,copy,50", "no recording 'r00'; did you mean 'r0'"),
        (",r0,copy,50", "the listener is empty"),
        ("a,r0,copy,50\na,r0,copy,60", "twice, as 50 and 60"),
    ],
)
def test_refusals(desk, rows, cause):
    with pytest.raises(InputError, match=cause):
        rated(desk.record(1), HEADER + rows)


def test_ratings_stay_with_the_audio_that_was_rated(desk):
    text = HEADER + "a,r0,mine,70\na,r1,mine,50\na,r0,mnie,20\n"
    systems = {"mine": {"kind": "folder", "path": "mine"}}
    for number in range(2):
        write_audio(desk.folder / f"mine/r{number}.wav", 0.5 * speech(number))
    assert "did you mean 'mine'" in rated(desk.record(2), text, systems=systems).rating_notices[0]
    write_audio(desk.folder / "mine/r1.wav", 0.9 * speech(1))
    tables = rated(desk, text, systems=systems)
    assert tables.listeners.set_index("system").loc["mine", ["ratings", "mean"]].tolist() == [1, 70]
    assert "1 rating of mine left out: the audio has changed" in tables.rating_notices[1]
