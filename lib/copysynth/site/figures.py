"""Small panels as SVG. They sit in a grid that wraps on a phone, and their ink follows dark mode."""

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

# Mostly Okabe and Ito's colours and Paul Tol's: apart for colour-blind readers, on white and on black.
PALETTE = """
    #0072b2 #e69f00 #009e73 #cc79a7 #56b4e9 #d55e00 #8f7fd6 #999933 #aa4499 #44aa99 #cc6677 #a0785a
""".split()
GREY, INK, GRID = "#8a8f98", "#24292f", "#e3e6ea"
# Overrides, not variables, so that a downloaded figure also opens in programs that know little CSS.
DARK_RULES = "".join(
    f'[style*="{paint}: {light}"]{{{paint}:{dark}!important}}'
    for light, dark in ((INK, "#e3e6ea"), (GRID, "#3a4048"))
    for paint in ("fill", "stroke")
)
DARK_STYLE = f"<style>@media screen and (prefers-color-scheme:dark){{{DARK_RULES}}}</style>"
STYLE: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "copysynth",
    "text.parse_math": False,
    "font.size": 9.5,
    "font.sans-serif": ["Helvetica", "Arial", "Liberation Sans", "DejaVu Sans"],
    "grid.color": GRID,
    "axes.edgecolor": GRID,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "xtick.major.size": 0,
    "ytick.major.size": 0,
    **dict.fromkeys(["text.color", "axes.labelcolor", "xtick.color", "ytick.color"], INK),
    **{f"axes.spines.{side}": False for side in ("top", "right", "left")},
}
NO_METADATA = dict.fromkeys(["Date", "Creator", "Format", "Type"])
WIDTH, ROW = 3.7, 0.42
MOST_VECTOR_POINTS = 1000
MARKERS, DASHES = "os^Dv<>PXph*", ("-", "--", "-.", ":")
NOTHING = np.array([])


class Row(NamedTuple):
    """One line of a strip plot: a mean with its interval, and the values behind it."""

    label: str
    colour: str
    mean: float
    text: str
    low: float = np.nan
    high: float = np.nan
    recordings: np.ndarray = NOTHING
    speakers: np.ndarray = NOTHING


class Line(NamedTuple):
    label: str
    colour: str
    x: Any
    y: Any


def strips(rows: Sequence[Row], unit: str, zero: bool = False) -> bytes:
    with _panel(ROW * len(rows), left=0.12, bottom=0.42) as (axes, svg):
        edges = axes.get_yaxis_transform()
        # Past a point the dots become one picture, so that a figure does not grow with the corpus.
        axes.set_rasterization_zorder(
            1.5 if sum(len(row.recordings) for row in rows) > MOST_VECTOR_POINTS else None
        )
        for place, row in enumerate(rows):
            jitter = np.random.default_rng(place).uniform(-0.13, 0.13, len(row.recordings))
            behind = {"color": row.colour, "zorder": 1}
            size = 6.5 if len(row.recordings) <= 20 else 4
            axes.plot(row.recordings, place + jitter, ".", alpha=0.5, ms=size, mew=0, **behind)
            axes.plot(row.speakers, np.full(len(row.speakers), place + 0.24), "|", ms=3, mew=0.6, **behind)
            axes.plot([0, 1], [place] * 2, color=GRID, lw=0.8, transform=edges)
            axes.plot([row.low, row.high], [place] * 2, color=INK, lw=2.2, solid_capstyle="butt")
            if zero:
                axes.plot([0, 0], [place - 0.2, place + 0.32], color=INK, lw=0.9)
            axes.plot(row.mean, place, "D", color=row.colour, mec=INK, ms=6, mew=1)
            axes.text(0, place - 0.27, _shortened(row.label, 46 - len(row.text)), transform=edges)
            axes.text(1, place - 0.27, row.text, transform=edges, ha="right", weight="bold")
        axes.set(ylim=(len(rows) - 0.55, -0.62), yticks=[], xlabel=unit, axisbelow=False)
        axes.tick_params(axis="x", length=3, color=GREY)
        axes.locator_params("x", nbins=6, steps=[1, 2, 5, 10])
    return svg.getvalue()


def lines(drawn: Sequence[Line], x_label: str, y_label: str, ticks: Sequence[Any] | None = None) -> bytes:
    """With `ticks` each point is marked. Lines differ in dash or marker as well as in colour."""
    columns = 2 if max((len(line.label) for line in drawn), default=0) <= 20 else 1
    legend = 0.2 * -(-len(drawn) // columns)
    with _panel(1.9, left=0.62, bottom=0.5 + legend) as (axes, svg):
        handles = []
        for index, line in enumerate(drawn):
            style = (
                {"marker": MARKERS[index % len(MARKERS)]} if ticks else {"ls": DASHES[index % len(DASHES)]}
            )
            handles += axes.plot(line.x, line.y, color=line.colour, lw=1.5, ms=4.5, **style)
        axes.set(xlabel=x_label, ylabel=y_label)
        axes.locator_params("y", nbins=5, steps=[1, 2, 5, 10])
        axes.grid(axis="y")
        if ticks:
            axes.set_xticks(ticks)
        labels = [_shortened(line.label, 44) for line in drawn]
        spacing = {"borderaxespad": 0, "borderpad": 0, "labelspacing": 0.45}
        axes.figure.legend(handles, labels, loc="lower center", ncols=columns, frameon=False, **spacing)
    return svg.getvalue()


@contextmanager
def _panel(height: float, left: float, bottom: float) -> Iterator[tuple[Any, io.BytesIO]]:
    """Sizes are in inches, and fixed: matplotlib's own layout would draw each panel twice."""
    import matplotlib
    from matplotlib.figure import Figure

    svg, drawing = io.BytesIO(), io.StringIO()
    # The browser draws the text, so a glyph that matplotlib's font lacks does not matter.
    with matplotlib.rc_context(STYLE), warnings.catch_warnings(action="ignore"):
        total = height + bottom + 0.08
        figure = Figure((WIDTH, total))
        yield figure.add_axes((left / WIDTH, bottom / total, 1 - (left + 0.14) / WIDTH, height / total)), svg
        figure.savefig(drawing, format="svg", transparent=True, dpi=200, metadata=NO_METADATA)
    svg.write(drawing.getvalue().replace("<defs>", DARK_STYLE + "<defs>", 1).encode())


def _shortened(label: str, width: int) -> str:
    """In the middle, since names often differ at their ends. A Japanese letter is twice as wide."""
    width = width * len(label) // sum(1 + (ord(letter) > 0x2E80) for letter in label) if label else width
    return label if len(label) <= width else f"{label[: width // 2]}…{label[-(width // 2) + 1 :]}"
