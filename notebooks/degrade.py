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
# # Conditions
#
# Each recording is padded, degraded with sources and levels chosen by a seed, brought back to its own
# power and unpadded, as in Kaldi's VoxCeleb recipe. Its length and its gold times never change.
# Signal-to-noise ratios use the mean power of the whole signal, silence included.

# %% tags=["parameters"]
study = "alignment-demo"  # a built-in study, or the path of a study file
corpus = ""  # other recordings, as `--corpus`
out = ""  # the run folder, as `--out`
handoff = ""  # set by `copysynth report`, which holds the lock and the attempt

# %%
from copysynth.site.pages import aligners
from copysynth.site.session import Session

page = Session(study, corpus, out, handoff).work("condition")

# %%
aligners.conditions(page)
