"""The colours of systems, in figures and players alike."""

# Mostly Okabe and Ito's colours and Paul Tol's, which colour-blind readers can tell apart.
PALETTE = (
    "#0072b2 #e69f00 #009e73 #cc79a7 #56b4e9 #d55e00 #8f7fd6 #999933 #aa4499 #44aa99 #cc6677 #a0785a".split()
)
GREY, INK, GRID = "#8a8f98", "#24292f", "#e3e6ea"
