# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Scores
#
# Each output is compared with its original by each metric. No score here is a listener's rating, and a metric
# says nothing about frequencies that it does not hear. Systems are ranked only where each has a value for
# every recording that can be scored.

# %% tags=["parameters"]
study = ""  # a built-in study, or the path of a study file; by default, demo
corpus = ""  # other recordings, as `--corpus`
out = ""  # the run folder, as `--out`; an existing run is only read, unless `study` is set too

# %%
import matplotlib.pyplot as plt
import pandas as pd
from IPython.display import display

from copysynth import plots
from copysynth.core.errors import series
from copysynth.display import heading, note, say, table, warn
from copysynth.display.players import listen_link
from copysynth.metrics import Estoi, Mcd
from copysynth.metrics.running import Scorer
from copysynth.results.findings import about_intervals, between, digits_for, edit_name
from copysynth.site.session import open_study

run = open_study(study, corpus, out, work=["score"])
scores, summary, about = run.scores, run.summary, run.about

# %% [markdown]
# ## The method, on one recording
#
# Both signals are resampled to the metric's own rate. A metric that compares them moment by moment gets the
# stretch that they share (`common` in the tables); others get the whole output (`full`). If the original was
# recorded at a lower rate than the metric hears, both are low-passed there.

# %%
example = run.example()
if example:
    own = scores.query("recording == @example.recording and system == @example.system and edit == 0")
    stored = own.query("status == 'measured'").groupby("metric")["value"].first()
    metric = Estoi() if "estoi" in stored else Mcd()
    scorer = Scorer(metric, example.original, example.source_rate)
    value = scorer.score(example.output, "common", lost=example.lost).scores[""]
    label = metric.measures[""].label
    say(
        f"Computed here, {example.system}'s {label} on {example.recording} is {value:.4f}.",
        f"The run holds {stored[metric.kind]:.4f}."
        if metric.kind in stored
        else "The run holds no such score.",
    )
    figure, axes = plt.subplots(1, 2, figsize=(7.5, 2.4))
    sounds = {"original": example.lost.kept(example.original), example.system: example.output}
    for ax, (name, sound) in zip(axes, sounds.items(), strict=True):
        plots.spectrogram(scorer.heard(sound), scorer.rate, ax).set(title=name)
    figure.suptitle(f"{example.recording}, as the metric is given it")
    plt.show()
else:
    note("This run shows no recording: it is private, or no example has an output.")

# %% [markdown]
# ## Each measure
#
# In the figures, each dot is one unedited recording and leads to its audio. The diamond is the system's
# figure, and the bar its interval.

# %%
note(about_intervals(summary, run.plan.options.intervals) if len(about) else "This study lists no metrics.")
for flag in run.flags.itertuples():
    warn(f"{flag.system} {flag.message}.")

cautions = set()
for name, measure in about.iterrows():
    rows, own = summary.query("metric == @name"), scores.query("metric == @name")
    direction = "not ranked" if measure["better"] == "none" else f"{measure['better']} is better"
    facts = " · ".join(filter(None, [measure["unit"], direction, f"hears to {measure['hears_khz']:g} kHz"]))
    heading(measure["label"], 3)
    note(measure["caution"] if measure["caution"] not in cautions else "")
    cautions.add(measure["caution"])
    bases = own.query("basis != ''").groupby("basis")["recording"].nunique()
    note(f"Counted against {series(f'the {b} for {n:,}' for b, n in bases.items())}." if len(bases) else "")
    if own["value"].isna().all():
        warn(f"Every score is missing, mostly because {own['reason'].mode()[0]}.")
        continue

    if measure["better"] != "none":
        means = run.unedited(rows).set_index("system")
        values = run.unedited(own).pivot(index="recording", columns="system", values="value")[means.index]
        ax = plots.dots(values, means=means, colours=run.colours, link=listen_link)
        ax.set(title=measure["label"], xlabel=facts)
        plt.show()

    digits = digits_for(rows["mean"])
    rows = rows.set_index(["edit", "span", "system"])
    reasons = own.query("status != 'measured'").groupby(["edit", "span", "system"])["reason"].first()
    unranked = rows["unranked"].where((measure["better"] != "none") & (rows["flag"] == ""), rows["flag"])
    shown = pd.DataFrame(
        {
            "mean": rows["mean"],
            "95% interval": [between(row.low, row.high, digits) for row in rows.itertuples()],
            "recordings": [f"{row.measured:,} of {row.planned:,}" for row in rows.itertuples()],
            "rank": rows["rank"].astype(object).fillna("–"),
            "notes": (unranked + ("; missing because " + reasons).reindex(rows.index).fillna("")).str.strip(
                "; "
            ),
        }
    )
    links = pd.DataFrame(
        {"mean": [listen_link("", system, edit) for edit, _, system in rows.index]}, rows.index
    )
    best = rows[["rank"]].eq(1).fillna(False).rename(columns={"rank": "mean"})
    unvaried = [level for level in ("edit", "span") if rows.index.get_level_values(level).nunique() == 1]
    shown, links, best = (
        each.rename(edit_name, level="edit").droplevel(unvaried) for each in (shown, links, best)
    )
    pooled = "" if measure["pooling"] == "mean" else " · recordings weigh as much as their words or frames"
    display(
        table(
            shown if shown["notes"].any() else shown.drop(columns="notes"),
            measure["label"],
            facts + pooled,
            better={"mean": measure["better"]},
            labels={"span": "stretch scored"},
            digits=digits,
            best=best,
            links=links,
        )
    )

# %% [markdown]
# ## The worst recordings

# %%
lowest = [run.worst(name, count=3) for name in about.index[about["better"] != "none"]]
if lowest:
    worst = pd.concat(lowest, ignore_index=True)
    links = pd.DataFrame({"value": map(listen_link, worst["recording"], worst["system"])})
    shown = worst.assign(measure=worst["metric"].map(about["heading"]))[
        ["measure", "system", "recording", "value"]
    ]
    display(table(shown, "The three worst unedited scores on each measure", links=links, digits=3))
