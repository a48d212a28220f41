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
# # Bands
#
# These are physical measurements of the unedited outputs, on the span that each shares with its original,
# with no time alignment and no level matching. An output at a lower rate is interpolated, which restores
# nothing.

# %% tags=["parameters"]
study = "demo"  # a built-in study, or the path of a study file
corpus = ""  # other recordings, as `--corpus`
out = ""  # the run folder, as `--out`
handoff = ""  # set by `copysynth report`, which holds the lock and the attempt

# %%
from copysynth.site.pages import bands
from copysynth.site.session import Session

page = Session(study, corpus, out, handoff).work("bands")

# %% [markdown]
# ## Power in each band
#
# Each value comes from one unwindowed DFT, so it includes leakage from the span's edges. Where the
# original has next to no power in a band, the value is missing, not 0 dB. Signed means can cancel, and
# power in a band does not show that useful sound survived.

# %%
bands.band_power(page)

# %% [markdown]
# ## Long-term spectra

# %%
bands.long_term_spectra(page)

# %% [markdown]
# ## Spectral distances
#
# Log-magnitude error is the mean absolute difference in dB between two spectrograms, and convergence is
# the relative size of their difference. Both include differences of timing and level.

# %%
bands.distances(page)
