# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Compare
#
# Each measure is ranked by itself, at each edit, and only when every system has every recording that can be
# scored. The original, the *anchors* (known changes that give the scores a scale) and a system that did not
# really shift the pitch take no rank. There is no overall rank, and no score is a listener's rating.

# %% tags=["parameters"]
study = ""  # a built-in study, or the path of a study file; by default, demo
corpus = ""  # other recordings, as `--corpus`
out = ""  # the run folder, as `--out`; an existing run is only read, unless `study` is set too

# %%
import matplotlib.pyplot as plt
import pandas as pd
from IPython.display import display
from matplotlib.ticker import LogLocator

from copysynth import plots
from copysynth.core.errors import series
from copysynth.display import bullets, heading, note, say, table, warn
from copysynth.display.players import listen_link
from copysynth.results import published
from copysynth.results.findings import about_intervals, between, digits_for, edit_name, leader
from copysynth.results.intervals import METHOD
from copysynth.site.session import open_study

run = open_study(study, corpus, out, export=True)
plan, scores, summary, paired, about = run.plan, run.scores, run.summary, run.paired, run.about
ranked = about[about["better"] != "none"]
for flag in run.flags.itertuples():
    warn(f"{flag.system} {flag.message}.")

# %% [markdown]
# ## Who leads on each measure

# %%
means, pairs = run.unedited(summary), run.unedited(paired)
bullets(
    {
        measure["label"]: leader(
            means.query("metric == @name"), pairs.query("metric == @name"), run.measures[name]
        )
        for name, measure in ranked.iterrows()
    }
)
note("These are for unedited speech.", about_intervals(summary, plan.options.intervals))

# %% [markdown]
# ## Means at each edit

# %%
for (edit, span), rows in summary[summary["metric"].isin(ranked.index)].groupby(["edit", "span"], sort=False):
    counts = rows["measured"].astype(str) + " of " + rows["planned"].astype(str)
    rows = rows.assign(
        shown=rows["mean"].astype(object).fillna("missing"),
        count=counts.where(rows["measured"] < rows["planned"]),
        link=[listen_link("", system, edit) for system in rows["system"]],
    )
    wide = rows.pivot(index="system", columns="metric").reindex(rows["system"].unique())
    stretch = "whole outputs" if span == "full" else "on the stretch shared with the original"
    display(
        table(
            wide["shown"][rows["metric"].unique()].fillna("–"),
            f"{edit_name(edit).capitalize()}, {stretch}",
            "Bold is the first rank. A dash was not planned.",
            labels=about["heading"],
            better=about["better"],
            best=wide["rank"].eq(1),
            under=wide["count"],
            links=wide["link"],
        )
    )

# %% [markdown]
# ## Does the difference hold for every speaker?
#
# A difference uses only the recordings that both systems have. In the figures each dot is one speaker's mean
# difference, or one recording's where there are too few speakers. The diamond is the difference over all
# recordings, and the bar its interval.

# %%
baseline = plan.options.baseline or next(iter(run.contenders), None)
compared = paired[
    paired["system_a"].isin(run.contenders) & paired["system_b"].isin([*run.contenders, baseline])
]
if len(run.contenders) > 4:
    compared = compared.query("system_b == @baseline")
    note(f"With so many systems, each is shown against {baseline}. paired.csv has every pair.")
compared = compared.assign(pair=compared["system_a"] + " − " + compared["system_b"]).query("pairs > 0")
if compared.empty:
    note("There is no pair of systems to compare.")

for name, rows in run.unedited(compared).groupby("metric", sort=False):
    if about.loc[name, "is_main"]:
        wide = (
            run.unedited(scores)
            .query("metric == @name")
            .pivot(index=["speaker", "recording"], columns="system", values="value")
        )
        differences = pd.DataFrame(
            {row.pair: wide[row.system_a] - wide[row.system_b] for row in rows.itertuples()}
        )
        by_speaker = (rows["resampled"] == "speakers").all()
        ax = plots.dots(
            differences.groupby("speaker").mean() if by_speaker else differences,
            means=rows.set_index("pair").rename(columns={"recording_mean": "mean"}),
            colours=dict(zip(rows["pair"], rows["system_a"].map(run.colours), strict=True)),
            signed=True,
        )
        ax.set(
            title=about.loc[name, "heading"],
            xlabel=f"difference; {about.loc[name, 'better']} favours the first",
        )
plt.show()

# %%
for name, rows in compared[compared["metric"].isin(ranked.index)].groupby("metric", sort=False):
    digits = digits_for(summary.query("metric == @name")["mean"])
    shown = rows.assign(
        edit=rows["edit"].map(edit_name),
        interval=[between(row.low, row.high, digits, signed=True) for row in rows.itertuples()],
        speakers=[f"{row.speakers} ({row.complete_speakers})" for row in rows.itertuples()],
        record=[f"{row.wins} / {row.ties} / {row.losses}" for row in rows.itertuples()],
    )
    labels = {
        "recording_mean": "difference",
        "interval": "95% interval",
        "speaker_mean": "speakers weighed alike",
        "pairs": "recordings",
        "speakers": "speakers (complete)",
        "record": "wins / ties / losses",
    }
    varied = [column for column in ("edit", "span") if rows[column].nunique() > 1]
    title, direction = f"{about.loc[name, 'heading']}: paired differences", about.loc[name, "better"]
    display(
        table(
            shown[["pair", *varied, *labels]],
            title,
            f"{direction.capitalize()} favours the first of a pair.",
            labels=labels | {"span": "stretch scored"},
            digits=digits,
            signed=["recording_mean", "speaker_mean"],
        )
    )

# %%
# Only complete means, so that a point never stands on other recordings than its neighbour.
complete = summary.query("measured + unscorable == planned and system != 'original'").dropna(subset="mean")
edited = complete[complete["metric"].isin(ranked.index) & (complete["span"] == "full")]
if edited["edit"].nunique() > 1:
    heading("Scores against the edit")
    for name, rows in edited.groupby("metric", sort=False):
        by_edit = rows.pivot(index="edit", columns="system", values="mean")[rows["system"].unique()]
        ax = plots.lines(by_edit, colours=run.colours, markers=True)
        ax.set(title=about.loc[name, "heading"], xlabel="edit, semitones", xticks=by_edit.index)
        ax.set(ylabel=f"{about.loc[name, 'better']} is better")
    plt.show()

# %%
kbps = run.outputs.query("edit == 0").groupby("system")["kbps"].mean().dropna()
rated = run.unedited(complete).query("system in @kbps.index")
if len(kbps) > 1 and len(rated):
    heading("Quality against bit rate")
    note("Systems whose names differ only in their first number are joined by a line.")
    rated = rated.assign(
        kbps=rated["system"].map(kbps),
        family=rated["system"].str.replace(r"(?<=.)[-_ ]?\d[\d.]*", "", n=1, regex=True),
    )
    for name, rows in rated[rated["metric"].map(about["is_main"])].groupby("metric", sort=False):
        _, ax = plt.subplots(figsize=(3.7, 3.2))
        for family, points in rows.sort_values("kbps").groupby("family", sort=False):
            spread = [points["mean"] - points["low"], points["high"] - points["mean"]]
            ax.errorbar(points["kbps"], points["mean"], spread, marker="o", ms=4, lw=1.2, label=family)
        ax.set(title=about.loc[name, "heading"], xscale="log", xlabel="bit rate, kbit/s")
        ax.set(ylabel=f"{about.loc[name, 'better']} is better")
        ax.xaxis.set(major_locator=LogLocator(subs=[1, 2, 5]), major_formatter="{x:g}", minor_formatter="")
        ax.figure.legend(loc="outside lower center", ncols=2, frameon=False)
    plt.show()

# %%
for column in [] if run.is_private else list(plan.recordings[0].details)[:6]:
    rows = run.unedited(run.breakdown(column)).query("system in @plan.systems")
    rows = rows[rows["metric"].map(about["is_main"]).astype(bool)].sort_values("group", kind="stable")
    if len(rows):
        heading(f"By {column}")
        wide = rows.pivot_table(
            index=["group", "system"], columns="metric", values=["mean", "rank"], sort=False, dropna=False
        )
        shown = wide["mean"].assign(recordings=rows.groupby(["group", "system"])["planned"].max())
        labels = dict(about["heading"]) | {"group": column}
        caution = "Unedited speech. Groups differ in their speakers and sentences too."
        display(
            table(
                shown,
                f"Means by {column}",
                caution,
                labels=labels,
                better=about["better"],
                best=wide["rank"].eq(1),
            )
        )

# %%
beside = published.beside_published(run.tables)
if len(beside):
    heading("Beside the published means")
    display(
        table(beside, "This run and the published one", published.CREDIT, digits=3, signed=["difference"])
    )
    ours = {name: version for part in plan.parts().values() for name, version in part.libraries.items()}
    departures = [
        f"{name} {ours[name]} (there {version})"
        for name, version in published.ENVIRONMENT.items()
        if ours.get(name, version) != version
    ]
    note(f"Departures: {series([*departures, 'WORLD as bundled in pyworld (there, commit c794856)'])}.")

# %% [markdown]
# ## Methods, for a paper

# %%
made = run.outputs.query("status == 'measured'")
used = about.loc[summary.query("measured > 0")["metric"].unique()]
edits = made["edit"].unique()
moved = made.query("delay_ms != 0")["system"].unique()
pooled = used.query("pooling != 'mean'")["label"]
resampled = set(summary["resampled"]) - {""}
narrow = (run.recordings["source_rate"] < plan.rate).any() and plan.format > 1
coverage = run.stored.coverage()
version = run.stored.attempts()[-1].environment.get("packages", {}).get("copysynth", "")
say(
    f"With copysynth {version} we compared {series(plan.systems, 100)} on {run.corpus_phrase}"
    + (", all synthetic speech." if plan.corpus.synthetic else "."),
    f"Recordings were taken at {plan.rate / 1000:g} kHz"
    + (
        ", whole."
        if run.recordings["whole"].all()
        else f", and cut to their first {plan.corpus.max_seconds:g} s."
    ),
    f"Outputs were {series(map(edit_name, edits), 100)}, where a system supports the edit."
    if edits.any()
    else "",
    f"A delay was removed from outputs of {series(moved, 100)}."
    if len(moved)
    else "No output was moved in time.",
    "Levels were not matched.",
    f"The measures were {series(used['label'], 100)}." if len(used) else "No metric gave a score.",
    "Where an original stops below a metric's range, both signals were low-passed there, except for metrics "
    "that follow a published script."
    if narrow
    else "",
    f"For {series(pooled, 100)}, recordings were weighted by their words or frames." if len(pooled) else "",
    "Systems were ranked only where each had a value for every scorable recording, and differences were "
    "paired by recording; no missing value was filled in.",
    f"Intervals resample {series(sorted(resampled))}. {METHOD}" if resampled else "",
    f"Of {sum(coverage.values()):,} planned scores, {coverage.get('measured', 0):,} were measured.",
)
