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
# # Examples
#
# These were fixed before any result. Over the spectrogram, dashed white lines are the gold's boundaries
# and solid ones are the chosen system's. Click the spectrogram to play from there.

# %% tags=["parameters"]
study = "alignment-demo"  # a built-in study, or the path of a study file
corpus = ""  # other recordings, as `--corpus`
out = ""  # the run folder, as `--out`
handoff = ""  # set by `copysynth report`, which holds the lock and the attempt

# %%
from copysynth.site.pages import boundaries
from copysynth.site.session import Session

page = Session(study, corpus, out, handoff).read()

# %%
boundaries.examples(page)
