import numpy as np
import pandas as pd
import pytest
from copysynth.results.summaries import Comparison, pair, summarize
from hypothesis import given
from hypothesis import strategies as st

from copysynth.results.export import csv_text
from copysynth.results.intervals import speaker_interval

HIGHER = Comparison({"m": "higher"})


def scores(speakers="ppq", **systems):
    """A value is measured, and a word is the status of a key without one."""
    rows = [
        (f"r{n}", speakers[n], name, 0, "m", "full")
        + ((value, np.nan) if isinstance(value, str) else ("measured", value))
        for name, values in systems.items()
        for n, value in enumerate(values)
    ]
    return pd.DataFrame(rows, columns="recording speaker system edit metric span status value".split())


def ranks(table, rules=HIGHER):
    return [None if pd.isna(rank) else rank for rank in summarize(table, rules)["rank"]]


def test_equal_means_share_a_rank_in_either_direction():
    table = scores(a=[1, 2, 3], b=[3, 2, 1], c=[0, 0, 0], original=[9, 9, 9])
    assert ranks(table) == [1, 1, 3, None]
    assert ranks(table, Comparison({"m": "lower"})) == [2, 2, 1, None]


@pytest.mark.parametrize("status", ["failed", "not_run", "no_record", "invalid"])
def test_one_missing_value_withholds_every_rank_and_is_not_zero(status):
    summary = summarize(scores(a=[1, 2, 3], b=[4, status, 6]), HIGHER)
    assert summary["rank"].isna().all()
    assert summary[["planned", "measured", "mean"]].to_numpy().tolist() == [[3, 3, 2], [3, 2, 5]]


def test_an_unscorable_recording_blocks_ranks_only_where_all_are_needed():
    table = scores(a=[1, "unscorable", 3], b=[4, "unscorable", 6])
    assert ranks(table) == [2, 1]
    assert ranks(table, HIGHER._replace(needs_all=True)) == [None, None]


def test_only_a_candidate_takes_or_blocks_a_rank():
    table = scores(a=[1, 2, 3], anchor=[9, "failed", 9], lazy=[9, 9, "failed"])
    assert ranks(table, HIGHER._replace(anchors=["anchor"], missed_edits=[("lazy", 0)])) == [1, None, None]


def test_the_speaker_mean_differs_from_the_recording_mean():
    row = pair(scores("ppqqr", a=[0, 0, 0, 0, 1], b=[1, 3, 8, "failed", 1]), HIGHER).iloc[0]
    assert (row["system_a"], row["system_b"], row["pairs"]) == ("b", "a", 4)
    assert (row["recording_mean"], row["speaker_mean"]) == (3, pytest.approx((2 + 8 + 0) / 3))
    assert row[["speakers", "complete_speakers", "wins", "ties", "losses"]].tolist() == [3, 2, 3, 1, 0]


CELLS = st.lists(st.integers(-3, 3) | st.sampled_from(["failed", "not_run"]), min_size=3, max_size=3)


@given(st.dictionaries(st.sampled_from("abcd"), CELLS, min_size=1))
def test_summaries_account_for_every_key(systems):
    summary = summarize(scores(**systems), HIGHER).set_index("system")
    values = {name: [v for v in cells if not isinstance(v, str)] for name, cells in systems.items()}
    assert list(summary.index) == list(systems)
    for name, known in values.items():
        assert summary.loc[name, ["planned", "measured"]].tolist() == [3, len(known)]
        assert summary.loc[name, "mean"] == pytest.approx(np.mean(known) if known else np.nan, nan_ok=True)
    assert set(summary["rank"].notna()) == {all(len(known) == 3 for known in values.values())}


@pytest.mark.parametrize("speakers", [5, 10, 40])
@pytest.mark.parametrize("skewed", [False, True])
def test_intervals_cover_the_true_mean(speakers, skewed):
    random, covered = np.random.default_rng(speakers), []
    for _ in range(10_000):
        codes = np.repeat(np.arange(speakers), random.integers(1, 6, speakers))
        effects = random.exponential(1, speakers) - 1 if skewed else random.standard_normal(speakers)
        low, high = speaker_interval(effects[codes] + random.standard_normal(len(codes)), codes, 0)
        covered.append(low <= 0 <= high)
    assert 0.93 <= np.mean(covered) <= 0.98


def test_too_few_speakers_give_no_interval():
    assert np.isnan(speaker_interval(np.arange(40.0), np.arange(40) % 4, 0)).all()


def test_a_spreadsheet_runs_no_cell():
    table = pd.DataFrame({"name": ["=1+1", "@a", "-x", "007"], "value": [-1.5, 0, np.nan, 2]})
    assert csv_text(table) == "name,value\n'=1+1,-1.5\n'@a,0.0\n'-x,\n007,2.0\n"
