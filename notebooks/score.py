# ---
# jupyter:
#   jupytext:
#     formats: ipynb,py:percent
#     notebook_metadata_filter: kernelspec,-jupytext.text_representation.jupytext_version
#     text_representation:
#       extension: .py
#       format_name: percent
#       format_version: '1.3'
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Scores
#
# Each output is resampled from its own rate to the metric's; the original is never brought down to an
# output's rate. No score here is a listener's rating, and a metric says nothing about frequencies that it
# does not hear. Systems are ranked only where each has a value for every recording that can be scored.

# %% tags=["parameters"]
study = "demo"  # a built-in study, or the path of a study file
corpus = ""  # other recordings, as `--corpus`
out = ""  # the run folder, as `--out`
handoff = ""  # set by `copysynth report`, which holds the lock and the attempt

# %%
from copysynth.site.pages import scores, synthesis
from copysynth.site.session import Session

page = Session(study, corpus, out, handoff).work("score")

# %%
synthesis.flags(page)

# %%
scores.all_metrics(page)
