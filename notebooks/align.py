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
# # Systems
#
# On track 1 a system is given the words and times them. On track 2 it has only the audio; a cascade gives
# one system's recognised words to another's aligner. Times that overlap, run backwards or leave the audio
# are reported here and never repaired.

# %% tags=["parameters"]
study = "alignment-demo"  # a built-in study, or the path of a study file
corpus = ""  # other recordings, as `--corpus`
out = ""  # the run folder, as `--out`
handoff = ""  # set by `copysynth report`, which holds the lock and the attempt

# %%
from copysynth.site.pages import aligners
from copysynth.site.session import Session

page = Session(study, corpus, out, handoff).work("alignment", "cascade")

# %%
aligners.passes(page)
