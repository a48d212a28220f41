# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Systems
#
# On *track 1* a system is given the words and times them. On *track 2* it has only the audio; a *cascade*
# gives one system's recognised words to another's aligner. Times that overlap, run backwards or leave the
# audio are reported here and never repaired.

# %% tags=["parameters"]
study = ""  # a built-in study, or the path of a study file; by default, alignment-demo
corpus = ""  # other recordings, as `--corpus`
out = ""  # the run folder, as `--out`; an existing run is only read, unless `study` is set too

# %%
import pandas as pd

from copysynth.core.errors import tallied
from copysynth.display import table, warn
from copysynth.site.session import open_study

run = open_study(study, corpus, out, work=["alignment", "cascade"], default="alignment-demo")

for notice in run.plan.notices[:20]:
    warn(f"{notice}.")
if run.gold_problems:
    warn(f"The gold has odd times, which are kept as they are: {tallied(run.gold_problems)}.")
for name, unknown in run.unknown_phones.items():
    warn(f"In {name}, {unknown}. They match nothing.")

# %%
outputs = run.outputs
outputs["speed"] = outputs["seconds"] / outputs["recording"].map(run.recordings["seconds"])
rows = []
for name, own in outputs.groupby("system", sort=False):
    part, lacking = run.plan.systems[name], own.query("status != 'measured'")
    odd = own["problems"].str.findall(r"\d+ ([^,]+)").explode().value_counts()
    rows.append(
        {
            "system": name,
            "track": part.declared.track,
            "words from": part.declared.words_from or ("the gold" if part.declared.track == 1 else "itself"),
            "done": f"{len(own) - len(lacking):,} of {len(own):,}",
            "real-time factor": "–" if part.kind == "folder" else own["speed"].median(),
            "utterances with odd times": tallied(odd.to_dict()),
            "why missing": next(iter(lacking["reason"].mode()), ""),
        }
    )
about = "The real-time factor is the median seconds for a second of audio, on one core."
table(pd.DataFrame(rows), "Each system's passes over the utterances", about)
