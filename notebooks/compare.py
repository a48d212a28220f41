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
# # Compare
#
# Each metric, edit and span is ranked by itself, and only when every candidate has every recording that
# can be scored. Equal means share a rank. The original and the anchors take none, and there is no overall
# rank. No score is a listener's rating.

# %% tags=["parameters"]
study = "demo"  # a built-in study, or the path of a study file
corpus = ""  # other recordings, as `--corpus`
out = ""  # the run folder, as `--out`
handoff = ""  # set by `copysynth report`, which holds the lock and the attempt

# %%
from copysynth.site.pages import comparison, coverage, synthesis
from copysynth.site.session import Session

page = Session(study, corpus, out, handoff).export()

# %%
coverage.bar(page)

# %%
synthesis.flags(page)

# %%
comparison.ranks(page)

# %%
comparison.beside_published(page)

# %% [markdown]
# ## Paired differences
#
# A difference uses only the recordings that both systems have. The mean by speaker gives each speaker the
# same weight, however many recordings they have.

# %%
comparison.paired_differences(page)

# %% [markdown]
# ## Scores against the edit

# %%
comparison.against_edit(page)

# %% [markdown]
# ## Speed and size

# %%
synthesis.cost(page)
