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
# # Listen
#
# Press play, then switch between systems and edits: the position is kept. With an example in focus, the
# space bar plays, the digits choose a system, E steps through the edits and the arrow keys seek. Clips
# are 24-bit FLAC at each system's own rate.

# %% tags=["parameters"]
study = "demo"  # a built-in study, or the path of a study file
corpus = ""  # other recordings, as `--corpus`
out = ""  # the run folder, as `--out`
handoff = ""  # set by `copysynth report`, which holds the lock and the attempt

# %%
from copysynth.site.pages import listening
from copysynth.site.session import Session

page = Session(study, corpus, out, handoff).read()

# %%
listening.contents(page)

# %% [markdown]
# ## Examples chosen in advance

# %%
listening.examples(page)

# %% [markdown]
# ## Worst cases, chosen afterwards
#
# These were picked by their scores once the results were in, so they are not typical.

# %%
listening.worst(page)
