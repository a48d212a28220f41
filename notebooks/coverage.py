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
# # Coverage and provenance
#
# Every planned key is in exactly one state. *Unscorable* is decided from the original alone. *Failed* is
# a system's or a metric's fault, and no evidence of poor sound. *Not run* was never tried, was
# interrupted or lacks its model. *No record* finished but has lost its record or array, and *invalid* has
# a record that cannot be trusted. Only *measured* has a value.

# %% tags=["parameters"]
study = "demo"  # a built-in study, or the path of a study file
corpus = ""  # other recordings, as `--corpus`
out = ""  # the run folder, as `--out`
handoff = ""  # set by `copysynth report`, which holds the lock and the attempt

# %%
from copysynth.site.pages import coverage, provenance
from copysynth.site.session import Session

page = Session(study, corpus, out, handoff).read()

# %%
coverage.states(page)

# %% [markdown]
# ## What is missing, and why

# %%
coverage.reasons(page)

# %% [markdown]
# ## History

# %%
coverage.history(page)

# %% [markdown]
# ## Methods, for a paper

# %%
provenance.methods(page)

# %% [markdown]
# ## Reproducing this run

# %%
provenance.reproduce(page)

# %%
provenance.identities(page)

# %% [markdown]
# ## Credits

# %%
provenance.credits(page)
