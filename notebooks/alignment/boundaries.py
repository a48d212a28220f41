# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Examples
#
# Over the spectrogram, dashed white lines are the gold's boundaries, and solid ones are the chosen system's.
# Press a word or a phone to play it. Drag on the spectrogram to loop a region, which *Zoom in* then fills.
# With the keyboard, Tab reaches each row of words or phones, and the arrow keys move along it.

# %% tags=["parameters"]
study = ""  # a built-in study, or the path of a study file; by default, alignment-demo
corpus = ""  # other recordings, as `--corpus`
out = ""  # the run folder, as `--out`; an existing run is only read, unless `study` is set too

# %%
from IPython.display import display

from copysynth.core.errors import counted, series
from copysynth.display import note, warn
from copysynth.site.session import open_study

run = open_study(study, corpus, out, default="alignment-demo")
examples = [] if run.is_private else run.plan.examples

if run.is_private:
    how = "`site: {audio: true}` in the study file" if not run.plan.options.site_audio else "--audio"
    note(f"This site was built without audio, spectrograms or transcripts; {how} includes them.")
else:
    note(
        f"This site contains the audio of {counted(len(examples), 'recording')}: "
        f"{series(examples, 20) or 'none'}.",
        "They were fixed before any result."
        if run.examples_came_first
        else "They were changed after there were results.",
    )

for name in examples:
    display(run.boundaries(name))
    lacking = run.planned.query("recording == @name and status != 'measured' and not inherited")
    for (maker, cause), rows in lacking.groupby(["by", "cause"], sort=False):
        warn(f"{maker} is missing in {series(rows['condition'].unique())}: {cause}.")
