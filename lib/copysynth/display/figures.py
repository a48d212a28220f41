"""Showing any matplotlib figure as SVG, with downloads that are black on white whatever the page's theme."""

import io
import textwrap
import warnings
from typing import Any

import matplotlib
from IPython import get_ipython
from markupsafe import Markup
from matplotlib.figure import Figure

from copysynth.display.html import Html, download, embedded
from copysynth.display.palette import GREY, INK
from copysynth.display.plots import WIDTH

STYLE: Any = {
    "figure.figsize": (WIDTH, 2.6),
    "figure.constrained_layout.use": True,
    "figure.max_open_warning": 0,
    "font.size": 9,
    "text.parse_math": False,  # a system's name may hold dollar signs
    "axes.titlesize": 10.5,  # not bold: each further font makes a PDF 60 ms slower to save
    "axes.titlelocation": "left",
    "axes.edgecolor": GREY,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    **dict.fromkeys(["text.color", "axes.labelcolor", "xtick.color", "ytick.color"], INK),
}
# Text stays text, journals accept the PDF's fonts, and the same figure gives the same bytes.
SAVING: Any = {"svg.fonttype": "none", "svg.hashsalt": "copysynth", "pdf.fonttype": 42, "savefig.dpi": 150}
NO_DATES = {"svg": dict.fromkeys(["Date", "Creator", "Format", "Type"]), "pdf": {"CreationDate": None}}
LETTERS_AN_INCH = 12
PHONE_PIXELS = 576


def use_in_notebook() -> None:
    """Set the report's style, and show each figure through `figure_html`."""
    if shell := get_ipython():
        shell.run_line_magic("matplotlib", "inline")
        shell.display_formatter.formatters["image/png"].pop(Figure, None)
        shell.display_formatter.formatters["text/html"].for_type(
            Figure, lambda f: figure_html(f)._repr_html_()
        )
    matplotlib.rcParams.update(STYLE)


def figure_html(figure: Figure) -> Html:
    titles = [title for ax in figure.axes for side in ("left", "center") if (title := ax.get_title(side))]
    for ax in figure.axes if len(figure.axes) == 1 else ():  # a long name is wrapped, and never cut
        letters = round(LETTERS_AN_INCH * figure.get_figwidth())
        ax.set_title(textwrap.fill(ax.get_title("left"), letters - 6), loc="left")
        ax.set_xlabel(textwrap.fill(ax.get_xlabel(), letters + 4))
    title = figure.get_suptitle() or "; ".join(titles) or "Figure"
    svg = _saved(figure, "svg").replace(b'target="_blank"', b'target="_top"')
    engine = figure.get_layout_engine()
    figure.set_layout_engine("none")  # it has just been laid out
    pdf = _saved(figure, "pdf")
    figure.set_layout_engine(engine)
    address = embedded(svg, "image/svg+xml")
    width, height = (figure.get_size_inches() * 96).round().astype(int)
    words = [
        title,
        *(text.get_text() for ax in figure.axes for text in [ax.xaxis.label, ax.yaxis.label, *ax.texts]),
    ]
    files = download("SVG", title, "svg", address) + download(
        "PDF", title, "pdf", embedded(pdf, "application/pdf")
    )
    markup = Markup(
        '<figure class="cs-figure{}"><img src="{}" alt="{}" width="{}" '
        'height="{}"><figcaption>{}</figcaption></figure>'
    )
    return Html(
        markup.format(
            " cs-picture" * any(ax.images for ax in figure.axes) + " cs-wide" * int(width > PHONE_PIXELS),
            address,
            ". ".join(filter(None, words))[:1500],
            width,
            height,
            files,
        )
    )


def _saved(figure: Figure, format: str) -> bytes:
    file = io.BytesIO()
    # The browser draws an SVG's text, so a glyph that matplotlib's font lacks does not matter there.
    with matplotlib.rc_context(SAVING), warnings.catch_warnings(action="ignore"):
        figure.savefig(file, format=format, facecolor="white", metadata=NO_DATES[format])
    return file.getvalue()
