# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Study
#
# Before any result exists, the study is *frozen* into a plan. Each recording is read once and stored, each
# system, model and setting is identified by a hash, and every score that ought to exist is listed. A result
# is reused only while everything that made it is unchanged.

# %% tags=["parameters"]
study = ""  # a built-in study, or the path of a study file; by default, demo
corpus = ""  # other recordings, as `--corpus`
out = ""  # the run folder, as `--out`; an existing run is only read, unless `study` is set too

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from copysynth.core.errors import series
from copysynth.display import note, say, table, warn
from copysynth.plan.model import SCORED_STAGES
from copysynth.site.session import open_study
from copysynth.study.kinds import KINDS

run = open_study(study, corpus, out, work=[])
plan, recordings = run.plan, run.recordings

# %% [markdown]
# ## Recordings

# %%
cut = (~recordings["whole"]).sum()
chosen = "fixed before any result" if run.examples_came_first else "changed after there were results"
say(
    f"The study takes {run.corpus_phrase}, at {plan.rate / 1000:g} kHz.",
    f"It found {plan.speakers_found()}.",
    f"Of the recordings, {cut:,} were cut to their first {plan.corpus.max_seconds:g} s." if cut else "",
    f"The examples, {chosen}, are {series(plan.examples, 20)}." if plan.examples else "It has no examples.",
)
for notice in plan.notices[:20]:
    warn(f"{notice}.")
note(plan.corpus.credit or "The corpus carries no credit; its about.yml or the study file can give one.")

shown = recordings.assign(sha256=recordings["sha256"].str[:12]).drop(columns="whole")
labels = {"source_rate": "rate of the file, Hz", "sha256": "hash of the samples"}
table(shown, "Recordings", "results.json lists them all.", labels=labels, most=10)

# %% [markdown]
# ## One recording, as it was stored
#
# These samples are what every system is given, and what every output is compared with.

# %%
if run.is_private or not plan.examples:
    note("This run shows no recording.")
else:
    name = plan.examples[0]
    audio, rate = run.waveform(name)
    steps = np.array_split(audio, min(len(audio), 700))
    times = np.linspace(0, len(audio) / rate, len(steps))
    _, ax = plt.subplots(figsize=(7.5, 1.9))
    ax.fill_between(times, [step.min() for step in steps], [step.max() for step in steps], lw=0.4)
    extent = "whole" if recordings.loc[name, "whole"] else "cut here"
    ax.set(title=f"{name}: {len(audio):,} samples, {extent}", xlabel="time, s", ylabel="amplitude")
    plt.show()

# %% [markdown]
# ## Systems
#
# These are each system's settings, with the defaults written out. A plug-in's arguments can hold passwords,
# so only their names are shown.

# %%
unshown = {"kind", "anchor", "description"}
systems = pd.DataFrame(
    {
        "system": name,
        "kind": part.kind + (", an anchor" if part.declared.anchor else ""),
        "settings": ", ".join(
            f"{setting} {value}"
            for setting, value in part.settings.items()
            if setting not in unshown and value not in (None, [], {})
        ),
    }
    for name, part in plan.systems.items()
)
table(systems, "Systems")

# %% [markdown]
# ## Planned scores
#
# Every table of this report is this list joined with what was found, so a missing score is a row with a
# reason, never an absent row. The commands call one planned score a *key*.

# %%
scored = run.planned[run.planned["stage"].isin(SCORED_STAGES)]
counts = scored.groupby(list(KINDS[plan.kind].counted_by), sort=False).size().to_frame("planned")
labels = {"span": "stretch scored"}
table(counts, "Planned scores", f"{len(scored):,} in all.", labels=labels)
