"""Running the notebooks with papermill, and rendering them with Quarto. It knows no page's content."""

#: Set in the command's kernels. It names a file in the command's scratch folder, which a notebook makes once
#: its stage's work is done, so that the next notebook can start while this one draws.
HANDOFF = "COPYSYNTH_HANDOFF"
