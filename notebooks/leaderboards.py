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
# # Leaderboards
#
# Units are matched by label first, and counts are pooled over utterances. The headline is boundary F1: a
# boundary counts when it is within 20 ms of a gold one and the units on both sides have the right labels.
# MAE covers only matched units, so a system that drops hard words can look good on it. An utterance that
# a system failed on counts as all deletions.

# %% tags=["parameters"]
study = "alignment-demo"  # a built-in study, or the path of a study file
corpus = ""  # other recordings, as `--corpus`
out = ""  # the run folder, as `--out`
handoff = ""  # set by `copysynth report`, which holds the lock and the attempt

# %%
from copysynth.site.pages import leaderboards
from copysynth.site.session import Session

page = Session(study, corpus, out, handoff).export()

# %%
leaderboards.leaderboards(page)

# %% [markdown]
# ## Errors by phone class
#
# Each boundary goes with the gold phone that ends there, or after a gap with the one that starts there.
# The counts are boundaries.

# %%
leaderboards.phone_classes(page)

# %% [markdown]
# ## Gates
#
# These checks look at the study's own data. One that has nothing to inspect fails.

# %%
leaderboards.gates(page)
