# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% tags=["parameters"]
study = ""  # a built-in study, or the path of a study file; by default, alignment-demo
corpus = ""  # other recordings, as `--corpus`
out = ""  # the run folder, as `--out`; an existing run is only read, unless `study` is set too

# %%
import matplotlib.pyplot as plt
import pandas as pd
from IPython.display import display

from copysynth import plots
from copysynth.core.errors import counted, series
from copysynth.display import bullets, heading, links, note, say, table, warn
from copysynth.results.alignment import F1, HEADLINES, NOISY, TRACKS
from copysynth.results.findings import about_intervals, between, leader, number
from copysynth.site.session import open_study

run = open_study(study, corpus, out, default="alignment-demo")
plan = run.plan

heading(plan.title, 1)
say(
    plan.question,
    f"This report compares how well {counted(len(plan.systems), 'system')} can time the words and phones of",
    f"{run.corpus_phrase}, in {counted(len(plan.conditions), 'condition')}.",
)

# What is missing, or unlike the published benchmark, comes before any result.
if len(run.missing):
    warn(
        "This run is incomplete. An utterance that a system failed on counts as all deletions.",
        "Where a condition or a system has not run, there are no ranks.",
    )
    bullets(
        f"{row.by} lacks {counted(row.count, 'result')} ({row.recordings}): {row.cause}."
        for row in run.missing.head(8).itertuples()
    )
if generated := [name for name, part in plan.conditions.items() if part.declared.generated]:
    warn(
        f"The sources for {series(generated)} were generated, so these "
        "figures do not compare with published ones."
    )
if plan.corpus.expected_size not in (None, len(plan.recordings)):
    warn(
        f"This copy gives {counted(len(plan.recordings), 'utterance')}, and the published split has",
        f"{plan.corpus.expected_size:,}: the figures do not compare with published ones.",
    )
for gate in run.gates.query("status == 'fail'").itertuples():
    warn(f"A gate fails. {gate.gate}: {gate.detail}.")
for system, why in (
    run.alignment.query("note != ''").groupby("system", sort=False)["note"].first().head(8).items()
):
    warn(f"Some of {system}'s figures are {why}")

bullets(
    {
        name: run.descriptions[name]
        + (
            f" It is given the words of {part.declared.words_from}."
            if part.declared.words_from
            else " It is given the words."
            if part.declared.track == 1
            else " It recognises the words itself."
        )
        for name, part in plan.systems.items()
    }
)

# %% [markdown]
# ## Results
#
# *Boundary F1* runs from 0 to 1. It counts the boundaries that are within 20 ms of the gold's, and whose
# neighbours are rightly labelled. Systems that are given the words are ranked apart from those that are not.

# %%
f1 = run.summary.query("measure == @F1").sort_values(
    ["track", "tier"], ascending=[True, False], kind="stable"
)
f1 = f1.assign(
    task=f1["tier"] + "s, " + f1["track"].map(TRACKS),
    shown=f1["mean"].astype(object).fillna("missing"),
    interval=[between(row.low, row.high).replace("none", "") for row in f1.itertuples()],
)
order = pd.MultiIndex.from_frame(f1[["system", "task"]].drop_duplicates())
wide = f1.pivot(index=["system", "task"], columns="condition").reindex(order)
shown = wide["shown"][f1["condition"].unique()].fillna("–")
display(
    table(
        shown,
        "Boundary F1",
        "Bold is the first rank in its task; small print is the 95% interval.",
        labels={NOISY: "mean of the four"},
        better=dict.fromkeys(shown, "higher"),
        best=wide["rank"].eq(1),
        under=wide["interval"],
    )
)

# %%
findings = {}
for task, rows in f1.groupby("task", sort=False):
    track, tier, first = rows.iloc[0][["track", "tier", "condition"]]
    pairs = run.differences.query("measure == @F1 and track == @track and tier == @tier")
    sentences = [
        f"{'Over the four degradations' if condition == NOISY else condition.capitalize()}: "
        + leader(rows.query("condition == @condition"), pairs.query("condition == @condition"), HEADLINES[F1])
        for condition in (first, NOISY)
        if condition in set(rows["condition"])
    ]
    # A lead on clean speech says little if it is lost in noise.
    for best in rows.query("condition == @first and rank == 1").head(1).itertuples():
        for low in (
            rows.query("system == @best.system and condition != @NOISY").nsmallest(1, "mean").itertuples()
        ):
            place = "" if pd.isna(low.rank) else f", at rank {low.rank}"
            sentences += [f"{best.system} falls to {number(low.mean)} in {low.condition}{place}."] * (
                low.mean < best.mean
            )
    findings[task.capitalize()] = " ".join(sentences)
bullets(findings)
note("There is no overall rank.", about_intervals(f1))

for task, rows in f1.query("condition != @NOISY").groupby("task", sort=False):
    by_condition = rows.pivot_table("mean", "condition", "system", sort=False)
    if len(by_condition) > 1:
        ax = plots.lines(by_condition, colours=run.colours, markers=True)
        ax.set(title=task.capitalize(), ylabel="boundary F1", ylim=(0, 1))
plt.show()

coverage = run.stored.coverage()
measured, planned = coverage.get("measured", 0), sum(coverage.values())
links({f"{measured:,} of {planned:,} planned scores were measured": "provenance.html"})
