# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% tags=["parameters"]
study = ""  # a built-in study, or the path of a study file; by default, demo
corpus = ""  # other recordings, as `--corpus`
out = ""  # the run folder, as `--out`; an existing run is only read, unless `study` is set too

# %%
import matplotlib.pyplot as plt
import pandas as pd

from copysynth import plots
from copysynth.core.errors import counted, series
from copysynth.display import bullets, heading, links, note, say, table, warn
from copysynth.display.players import listen_link
from copysynth.results.findings import (
    about_intervals,
    against,
    between,
    digits_for,
    leader,
    leader_by_ear,
    number,
)
from copysynth.site.session import open_study

run = open_study(study, corpus, out)
plan, about, outputs = run.plan, run.about, run.outputs
means, pairs = run.unedited(run.summary), run.unedited(run.paired)

heading(plan.title, 1)
say(plan.question, f"This report compares {counted(len(plan.systems), 'system')} on {run.corpus_phrase}.")

# What is missing comes before any result.
lacking = run.missing.query("status != 'unscorable'")
withheld = run.summary[run.summary["unranked"].str.startswith("withheld")]["metric"].unique()
if len(lacking):
    labels = series(about.loc[withheld, "label"])
    warn("This run is incomplete.", f"That withholds ranks on {labels}." if labels else "")
    bullets(
        f"{row.by} lacks {counted(row.count, 'score' if row.stage == 'score' else 'output')} "
        f"({row.recordings}): {row.cause}."
        for row in lacking.head(8).itertuples()
    )
    links({"Coverage lists all that is missing": "provenance.html"})
for text in [*plan.notices[:5], *(f"{flag.system} {flag.message}" for flag in run.flags.itertuples())]:
    warn(f"{text}.")

alike = {}
for name, part in plan.systems.items():
    rate = f" At {part.settings['rate'] / 1000:g} kHz." if part.settings["rate"] else ""
    anchor = " An anchor: it gives the scores a scale, and takes no rank." * part.declared.anchor
    alike.setdefault(run.descriptions[name] + rate + anchor, []).append(name)
bullets({", ".join(names): description for description, names in alike.items()})

# %% [markdown]
# ## Results

# %%
rows = means[means["metric"].map(about["better"]) != "none"]
digits = rows.groupby("metric")["mean"].agg(digits_for)
rows = rows.assign(
    shown=rows["mean"].astype(object).fillna("missing"),
    detail=[
        f"on {row.measured} of {row.planned}"
        if row.measured + row.unscorable < row.planned
        else between(row.low, row.high, digits[row.metric]).replace("none", "")
        for row in rows.itertuples()
    ],
    link=[listen_link("", system) for system in rows["system"]],
)
systems = [name for name in [*plan.systems, "original"] if name in set(rows["system"])]
wide = {
    column: rows.pivot(index="system", columns="metric", values=column).reindex(
        systems, columns=rows["metric"].unique()
    )
    for column in ("shown", "rank", "detail", "link")
}
table(
    wide["shown"].fillna("–"),
    "Unedited speech",
    "Arrows point to better. Bold is the first rank; small print is the 95% interval, or a count.",
    labels=about["heading"],
    better=about["better"],
    best=wide["rank"].eq(1),
    under=wide["detail"],
    links=wide["link"],
)

# %%
main = [name for name in about.index[about["is_main"]] if means.query("metric == @name")["measured"].any()]
baseline = plan.options.baseline or next(iter(run.contenders), None)
compared = pairs.query("system_b == @baseline and system_a in @run.contenders and metric in @main")
if 0 < compared["system_a"].nunique() <= 4:
    findings = [against(own, means, run.measures) for _, own in compared.groupby("system_a", sort=False)]
else:
    findings = [
        f"{about.loc[name, 'label']}: "
        + leader(means.query("metric == @name"), pairs.query("metric == @name"), run.measures[name])
        for name in main
    ]

moved = outputs.query("edit == 0 and delay_ms.abs() > 0").groupby("system", sort=False)["delay_ms"]
if len(moved):
    delays = (f"{len(ms):,} of {name}'s (median {number(ms.median(), 1)} ms)" for name, ms in moved)
    findings.append(f"Before scoring, a delay was removed from some outputs: {series(delays)}.")

top = run.bands.dropna(subset="delta_db").query("system in @run.contenders").query("low_khz == low_khz.max()")
if len(top):
    changes = top.groupby("system", sort=False)["delta_db"].agg(["mean", "count"]).sort_values("mean")
    most = changes["count"].max()
    listed = series(
        (
            f"{s} {number(db, 1, True)} dB" + f" (on {n:,})" * int(n < most)
            for s, db, n in changes.itertuples()
        ),
        5,
    )
    band = f"{top['low_khz'].iloc[0]:g} to {top['high_khz'].iloc[0]:g} kHz"
    findings.append(
        f"Mean power from {band}, against the original's, on {counted(most, 'recording')}: {listed}."
    )

shifts = run.shifts.query("edit != 0")
if shifts["value"].notna().any():
    errors = 100 * (shifts["value"] - shifts["edit"]).abs()
    by_system = pd.DataFrame({"median": errors, "far": errors > 50, "none": errors.isna()}).groupby(
        shifts["system"], sort=False
    )
    accuracy = (
        f"{name} {number(own['median'].median(), 1)} cents, with "
        f"{own['far'].sum():,} of {len(own):,} outputs "
        f"over 50 off" + (f" and {own['none'].sum():,} unmeasured" if own["none"].any() else "")
        for name, own in by_system
    )
    findings.append(f"The median distance from the pitch shift that was asked for: {'; '.join(accuracy)}.")

if plan.ratings:
    findings.insert(
        0, f"Listeners ({run.scale.label}): {leader_by_ear(run.listeners, run.listener_pairs, run.scale)}"
    )
    by_system = run.agreement.query("level == 'system'").set_index("metric")["spearman"]
    contrary = by_system[by_system * by_system.index.map(about["better"]).map({"higher": 1, "lower": -1}) < 0]
    if len(contrary):
        names = series(about.loc[contrary.index, "label"], 30)
        findings.insert(
            1, f"On this sample, these order the systems more against the listeners than with them: {names}."
        )
    findings += run.rating_notices

bullets(findings or ["Nothing was measured."])
if plan.ratings:
    links({"The listeners' ratings, and which metrics agree with them": "listeners.html"})
hears = about.loc[main, "hears_khz"].max()
note(
    "No metric's score is a listener's rating, and there is no overall rank.",
    "" if plan.ratings else "To ask listeners, run copysynth listening-test.",
    f"None of these metrics hears above {hears:g} kHz." if hears < plan.rate / 2000 else "",
    about_intervals(means, plan.options.intervals),
)

# %%
scores = run.unedited(run.scores)
for name, own in list(compared.query("pairs > 0").groupby("metric", sort=False))[:3]:
    values = scores.query("metric == @name").pivot(index="recording", columns="system", values="value")
    ax = plots.dots(
        values[own["system_a"]].sub(values[baseline], axis=0),
        means=own.set_index("system_a").rename(columns={"recording_mean": "mean"}),
        colours=run.colours,
        link=listen_link,
        signed=True,
    )
    ax.set(title=f"{about.loc[name, 'label']}, minus {baseline}'s")
    ax.set(xlabel=f"each dot is a recording; {about.loc[name, 'better']} is better")
plt.show()

coverage = run.stored.coverage()
measured, planned = coverage.get("measured", 0), sum(coverage.values())
links({f"{measured:,} of {planned:,} planned scores were measured": "provenance.html"})
