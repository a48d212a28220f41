# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Leaderboards
#
# Words and phones are matched by label first, and counts are pooled over utterances. The headline is
# *boundary F1*: a boundary counts when it is within 20 ms of a gold one, and the units on both sides have the
# right labels. *MAE*, the mean absolute error, covers only matched units, so a system that drops hard words
# can look good on it. An utterance that a system failed on counts as all deletions.

# %% tags=["parameters"]
study = ""  # a built-in study, or the path of a study file; by default, alignment-demo
corpus = ""  # other recordings, as `--corpus`
out = ""  # the run folder, as `--out`; an existing run is only read, unless `study` is set too

# %%
import matplotlib.pyplot as plt
import pandas as pd
from IPython.display import display

from copysynth import plots
from copysynth.core.errors import series
from copysynth.display import heading, note, say, table
from copysynth.results.alignment import F1, HEADLINES, NOISY, TRACKS
from copysynth.results.findings import about_intervals, between, digits_for
from copysynth.results.intervals import METHOD
from copysynth.site.session import open_study

run = open_study(study, corpus, out, export=True, default="alignment-demo")
plan = run.plan
figures = run.alignment.sort_values(["track", "tier"], ascending=[True, False], kind="stable")
COUNTS = (".n", ".n_gold", ".n_hyp", ".hits", ".matched", ".sub", ".del", ".ins")
labels = {NOISY: "mean of the four"}
note(about_intervals(run.summary))


def board(rows, measure, title):
    """Systems by conditions, with each figure's interval beneath it."""
    digits = digits_for(rows["value"])
    lost = rows.query("condition != @NOISY").groupby("system")[["failed", "empty"]].sum().sum(axis=1)
    why = rows.query("note != ''").groupby("system")["note"].first()
    notes = why.combine_first(lost[lost > 0].map("{:,} failed or empty, scored as all deletions".format))
    rows = rows.assign(
        shown=rows["value"].astype(object).fillna("missing"),
        interval=[between(row.low, row.high, digits).replace("none", "") for row in rows.itertuples()],
    )
    wide = rows.pivot(index="system", columns="condition").reindex(rows["system"].unique())
    shown = wide["shown"][rows["condition"].unique()].fillna("–")
    return table(
        shown.assign(notes=notes).fillna("") if len(notes) else shown,
        f"{title}: {measure.label}",
        f"{measure.unit} · {measure.better} is better · bold is the first rank",
        labels=labels,
        better=dict.fromkeys(shown, measure.better),
        digits=digits,
        best=wide["rank"].eq(1),
        under=wide["interval"],
    )


# %%
for (track, tier), rows in figures.groupby(["track", "tier"], sort=False):
    title = f"{tier.capitalize()}s, {TRACKS[track]}"
    first = rows["condition"].iloc[0]
    heading(title)
    for name, measure in HEADLINES.items():
        display(board(rows.query("measure == @name"), measure, title))

    f1 = rows[(rows["measure"] == F1) & (rows["condition"] != NOISY)].pivot_table(
        "value", "condition", "system", sort=False
    )
    if len(f1) > 1:
        ax = plots.lines(f1, colours=run.colours, markers=True)
        ax.set(title=f"{title}, by condition", ylabel="boundary F1")
    curves = run.tolerances.query("track == @track and tier == @tier and condition == @first")
    if len(curves):
        ax = plots.lines(
            100 * curves.pivot_table("share", "tolerance_ms", "system", sort=False), colours=run.colours
        )
        ax.set(title=f"{title}, {first}", xlabel="tolerance, ms", ylabel="% of matched boundaries within")
    plt.show()

    pairs = run.paired.query("track == @track and tier == @tier and measure == @F1")
    pairs = pairs.assign(
        pair=pairs["system_a"] + " − " + pairs["system_b"],
        interval=[between(row.low, row.high, signed=True).replace("none", "") for row in pairs.itertuples()],
    )
    if len(pairs):
        wide = pairs.pivot(index="pair", columns="condition").reindex(pairs["pair"].unique())
        shown = wide["difference"][pairs["condition"].unique()]
        about = "Higher favours the first of a pair."
        display(
            table(
                shown,
                f"{title}: differences in F1",
                about,
                labels=labels,
                signed=shown,
                under=wide["interval"],
            )
        )

    every = rows.query("condition == @first").dropna(subset="value")
    if len(every):
        shown = every.assign(
            value=pd.Series(
                [
                    int(v) if name.endswith(COUNTS) else round(v, 3)
                    for name, v in every[["measure", "value"]].to_numpy()
                ],
                every.index,
                object,
            ),
            interval=[
                between(*ends).replace("none", "")
                for ends in every[["utterance_low", "utterance_high"]].to_numpy()
            ],
        )
        wide = shown.pivot(index="measure", columns="system").reindex(every["measure"].unique())
        about = (
            f"{first}. These intervals are FA-Bench's own, over utterances, for comparing with its tables."
        )
        display(table(wide["value"], f"{title}: every measure", about, digits=3, under=wide["interval"]))

# %% [markdown]
# ## Errors by phone class
#
# Each boundary goes with the gold phone that ends there, or after a gap with the one that starts there.

# %%
classes = run.phone_classes
classes = classes[classes["condition"] == classes.groupby("system")["condition"].transform("first")]
if classes.empty:
    note("No system has scored phones.")
else:
    errors = classes.pivot_table(["mae_ms", "boundaries"], "manner", "system", sort=False)
    counts = errors["boundaries"].map("{:,.0f} boundaries".format, na_action="ignore")
    about = f"ms · lower is better · {series(classes['condition'].unique())}"
    display(
        table(
            errors["mae_ms"], "Boundary MAE by phone class", about, labels={"manner": "class"}, under=counts
        )
    )

# %% [markdown]
# ## Gates
#
# These checks look at the study's own data. One that applies, and finds nothing to inspect, fails.

# %%
table(run.gates, "Gates")

# %% [markdown]
# ## Methods, for a paper

# %%
generated = [name for name, part in plan.conditions.items() if part.declared.generated]
resampled = set(run.summary["resampled"]) - {""}
coverage = run.stored.coverage()
version = run.stored.attempts()[-1].environment.get("packages", {}).get("copysynth", "")
say(
    f"With copysynth {version} we compared {series(plan.systems, 100)} on {run.corpus_phrase}"
    + (", all synthetic speech." if plan.corpus.synthetic else "."),
    f"The conditions were {series(plan.conditions, 100)}"
    + (f"; {series(generated)} used generated sources." if generated else "."),
    f"The origin of the gold times is {plan.corpus.gold}.",
    "Following FA-Bench (Olewave), phones were folded to 39 labels, "
    "units were matched by label first, and counts",
    "were pooled over utterances; the headline is the label-aware "
    "boundary F1 at 20 ms. An utterance that a system",
    "failed on counts as all deletions. Unlike there, an offset of exactly "
    "20 ms is a hit, different unknown phones never",
    "match each other, and “silence” is a word.",
    "Labels were also given one spelling on both sides before matching." if plan.format > 1 else "",
    f"Intervals resample {series(sorted(resampled))}. {METHOD}" if resampled else "",
    "Those marked as FA-Bench's are percentiles of 1,000 resamplings of utterances." if resampled else "",
    f"Of {sum(coverage.values()):,} planned scores, {coverage.get('measured', 0):,} were measured.",
)
