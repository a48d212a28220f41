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
# # Synthesis
#
# A system analyses each recording once and saves its features. Every edit is then decoded from a fresh
# load of them, so that no edit sees another's state. Outputs keep their own rate and length, with no
# gain, alignment or clipping; only a delay that the study declares is cut.

# %% tags=["parameters"]
study = "demo"  # a built-in study, or the path of a study file
corpus = ""  # other recordings, as `--corpus`
out = ""  # the run folder, as `--out`
handoff = ""  # set by `copysynth report`, which holds the lock and the attempt

# %%
from copysynth.site.pages import synthesis
from copysynth.site.session import Session

page = Session(study, corpus, out, handoff).work("analysis", "output")

# %% [markdown]
# ## Outputs
#
# An output fails if it is empty, silent, not finite, or more than 50 ms short. A failure is no evidence
# of poor sound.

# %%
synthesis.outputs(page)

# %% [markdown]
# ## Speed and size

# %%
synthesis.cost(page)
