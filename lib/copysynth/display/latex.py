"""Booktabs tables that fit a two-column page: in one column if they can, else across both, else in parts."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

# Widths in points, at \footnotesize. IEEE's and ISCA's pages are a little wider than the article class's.
COLUMN, PAGE, LETTER, PADDING = 226, 466, 4.7, 6
WIDEST_TEXT, NARROWEST_HEADING, LONGEST_WORD = 30, 9, 10  # in letters
MOST_LINES = 44  # leaves room for the heading, the caption and a last row of several lines
SYMBOLS = str.maketrans(
    {letter: f"\\{letter}" for letter in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "`": r"\textasciigrave{}",
    }
    | {letter: f"{{{letter}}}" for letter in "[]*"}
    | {letter: f"${letter}$" for letter in "<>|"}
    | {"−": "$-$", "–": "--", "→": r"$\to$", "↑": r"$\uparrow$", "↓": r"$\downarrow$", "·": r"$\cdot$"}
    | {"×": r"$\times$", "…": r"\dots{}", "ρ": r"$\rho$", "\u00a0": "~", "\0": r"\allowbreak{}"}
)
PREAMBLE = "% Needs \\usepackage{booktabs}. For letters that are not Latin, use XeLaTeX or LuaLaTeX.\n"


class Column(NamedTuple):
    #: The heading first.
    cells: list[str]
    layout: str
    width: float
    lines: np.ndarray


def latex_table(
    shown: pd.DataFrame, under: np.ndarray, best: np.ndarray, is_numeric: list[bool], caption: str
) -> str:
    """`shown` holds each cell's text, and `under` its small print."""
    first, *others = (
        _column(str(name), list(cells), under[:, index], best[:, index], is_numeric[index])
        for index, (name, cells) in enumerate(shown.items())
    )
    parts = [[first]]
    for column in others:
        if len(parts[-1]) > 1 and sum(each.width for each in [*parts[-1], column]) > PAGE:
            parts.append([first])
        parts[-1].append(column)
    floats = [(part, rows) for part in parts for rows in _pages(part)]
    return PREAMBLE + "\n".join(
        _float(part, rows, _escaped(caption, LONGEST_WORD) + " (Continued.)" * (number > 0))
        for number, (part, rows) in enumerate(floats)
    )


def _pages(part: list[Column]) -> list[np.ndarray]:
    """The rows of each float, since one cannot be taller than a page."""
    page = np.max([column.lines for column in part], axis=0).cumsum() // MOST_LINES
    return [np.flatnonzero(page == number) + 1 for number in np.unique(page)]


def _float(part: list[Column], rows: np.ndarray, caption: str) -> str:
    kind = "table" if sum(column.width for column in part) <= COLUMN else "table*"
    heading, *body = (" & ".join(column.cells[row] for column in part) + r" \\" for row in [0, *rows])
    layout = "".join(column.layout for column in part)
    opening = [
        rf"\begin{{{kind}}}[tp]",
        rf"\caption{{{caption}}}",
        r"\centering\footnotesize\setlength{\tabcolsep}{3pt}",
    ]
    table = [
        rf"\begin{{tabular}}{{@{{}}{layout}@{{}}}}",
        r"\toprule",
        heading,
        r"\midrule",
        *body,
        r"\bottomrule",
    ]
    return "\n".join([*opening, *table, r"\end{tabular}", rf"\end{{{kind}}}", ""])


def _column(name: str, texts: list[str], under: np.ndarray, best: np.ndarray, is_numeric: bool) -> Column:
    longest = max(max(map(len, texts), default=0), 0.8 * max(map(len, under), default=0))
    letters = min(
        WIDEST_TEXT,
        max(longest, min(len(name), NARROWEST_HEADING), min(14, *[max(map(len, name.split() or [""]))])),
    )
    width, side = LETTER * (letters + 1), "raggedleft" if is_numeric else "raggedright"

    def boxed(text: str, edge: str) -> str:
        return rf"\parbox[{edge}]{{{width:.0f}pt}}{{\{side}\strut {text}\strut}}"

    cells = [boxed(_escaped(name, 14), "b") if len(name) > letters else _escaped(name)]
    for text, small, is_best in zip(texts, under, best, strict=True):
        cell = _escaped(text, LONGEST_WORD if len(text) > letters else None)
        cell = rf"\textbf{{{cell}}}" if is_best else cell
        cell += rf"\\{{\tiny {_escaped(small)}}}" if small else ""
        cells.append(boxed(cell, "t") if small or len(text) > letters else cell)
    lines = np.array(
        [
            -(-len(text) // max(1, letters)) + bool(small) or 1
            for text, small in zip(texts, under, strict=True)
        ]
    )
    return Column(cells, "r" if is_numeric else "l", width + PADDING, lines)


def _escaped(text: str, longest_word: int | None = None) -> str:
    """With `longest_word`, a longer one may break anywhere."""
    if longest_word:
        text = re.sub(rf"\S{{{longest_word + 5},}}", lambda word: "\0".join(word[0]), text)
    return text.translate(SYMBOLS)
