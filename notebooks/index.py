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

# %% tags=["parameters"]
study = "demo"  # a built-in study, or the path of a study file
corpus = ""  # other recordings, as `--corpus`
out = ""  # the run folder, as `--out`
handoff = ""  # set by `copysynth report`, which holds the lock and the attempt

# %%
from copysynth.site.pages import overview
from copysynth.site.session import Session

page = Session(study, corpus, out, handoff).read()

# %%
overview.overview(page)
