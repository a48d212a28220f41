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
from IPython.display import display

from copysynth.core.errors import counted
from copysynth.display import bullets, heading, note, say, table, warn
from copysynth.site.session import open_study

run = open_study(study, corpus, out, work=["condition", "alignment", "cascade"], export=True)
plan, apart = run.plan, run.disagreement

heading(plan.title, 1)
say(
    plan.question,
    f"This report runs {counted(len(plan.systems), 'aligner')} on {run.corpus_phrase}.",
    "The corpus has no gold times, so nothing here says which aligner is right. It shows where they",
    "disagree, which is where to listen first. They can also agree and both be wrong.",
)
if len(run.missing):
    warn("This run is incomplete. A recording that an aligner failed on is worth checking too.")
    bullets(
        f"{row.by} lacks {counted(row.count, 'result')} ({row.recordings}): {row.cause}."
        for row in run.missing.head(8).itertuples()
    )
bullets(run.descriptions)

# %% [markdown]
# ## Where they disagree most

# %%
first = apart[apart["condition"] == next(iter(plan.conditions))].drop_duplicates("recording")
labels = {
    "mean_ms": "mean gap, ms",
    "largest_ms": "largest gap, ms",
    "other_words_pct": "words that differ, %",
    "system_a": "between",
    "system_b": "and",
}
if first.empty:
    note("No recording has been aligned by two systems.")
else:
    about = (
        "For each recording, the two aligners whose word boundaries are "
        "furthest apart. disagreement.csv has all."
    )
    display(
        table(
            first.drop(columns="boundaries"), "Recordings to check", about, labels=labels, digits=0, most=25
        )
    )

# %%
if not run.is_private:
    for name in first["recording"].head(3):
        display(run.boundaries(name))
note("To open them all in Praat, run copysynth export-alignments.")
