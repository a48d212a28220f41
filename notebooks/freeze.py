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
# # The study
#
# Before any result exists, the study is frozen into a plan. Each recording becomes a float64 master, each
# system, model and setting gets an identity, and every score that ought to exist is listed as a key. A
# result is reused only while everything that made it is unchanged.

# %% tags=["parameters"]
study = "demo"  # a built-in study, or the path of a study file
corpus = ""  # other recordings, as `--corpus`
out = ""  # the run folder, as `--out`
handoff = ""  # set by `copysynth report`, which holds the lock and the attempt

# %%
from copysynth.site.pages import frozen
from copysynth.site.session import Session

page = Session(study, corpus, out, handoff).freeze()

# %% [markdown]
# ## Recordings

# %%
frozen.corpus(page)

# %% [markdown]
# ## Systems
#
# These are all of each system's settings, with the defaults written out.

# %%
frozen.systems(page)

# %% [markdown]
# ## Keys
#
# The tables of this report are this list joined with what was found, so a missing score is a row with a
# reason, never an absent row.

# %%
frozen.keys(page)
