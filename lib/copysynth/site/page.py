"""What a notebook shows a run through. Files go into the site being built, or inline in JupyterLab."""

import base64
import hashlib
import json
import mimetypes
import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from copysynth.core.files import write_atomically
from copysynth.results.alignment import AlignmentTables
from copysynth.results.export import csv_text
from copysynth.results.vocoder import VocoderTables
from copysynth.runs.run import Run
from copysynth.site import figures
from copysynth.site.markup import Html, join, note, tag

MOST_ROWS = 200
NUMERIC = re.compile(r"([−+]?\d[\d.,]*|missing|none|–|)( (of|to|/|rank|flagged|none|[−+(]*\d)[\w.,)]*)*")
LATEX = str.maketrans(
    {letter: f"\\{letter}" for letter in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "[": "{[}",
        "]": "{]}",
    }
    | {"−": "$-$", "–": "--", "→": r"$\to$", "<": "$<$", ">": "$>$", "|": "$|$", "*": "{*}"}
)


class Page:
    def __init__(self, run: Run, site: Path | None = None) -> None:
        self.run, self.plan, self.site = run, run.plan, site

    @cached_property
    def vocoder(self) -> VocoderTables:
        return VocoderTables(self.run)

    @cached_property
    def aligned(self) -> AlignmentTables:
        return AlignmentTables(self.run)

    @property
    def tables(self) -> VocoderTables | AlignmentTables:
        return self.aligned if self.plan.kind == "alignment" else self.vocoder

    def colour(self, system: str) -> str:
        systems = list(self.plan.systems)
        return (
            figures.PALETTE[systems.index(system) % len(figures.PALETTE)]
            if system in systems
            else figures.GREY
        )

    def system(self, name: str) -> Html:
        return tag("span.system", name, style=f"--colour:{self.colour(name)}")

    def file(self, folder: str, name: str, data: bytes) -> str:
        """The address of a file. Its name is a hash and plain letters, never a user's text."""
        stem, _, suffix = name.rpartition(".")
        if self.site is None:
            kind = mimetypes.guess_type(name)[0] or "text/plain"
            return f"data:{kind};base64,{base64.b64encode(data).decode()}"
        slug = "-".join(re.findall("[a-z0-9]+", stem.lower()))[:48]
        address = f"{folder}/{slug}-{hashlib.sha256(data).hexdigest()[:10]}.{suffix}"
        write_atomically(self.site / address, data)
        return address

    def note_clip(self, address: str, **origin: Any) -> None:
        """Where a clip came from, so that `verify` can hold it against the records."""
        if self.site:
            write_atomically(
                self.site.parent / "clips" / Path(address).name, json.dumps({address: origin}).encode()
            )

    def strips(
        self, rows: Sequence[figures.Row], title: str, subtitle: str, unit: str, zero: bool = False
    ) -> Html:
        alt = "; ".join(f"{row.label}: {row.text}" for row in rows)
        return self._figure(figures.strips(rows, unit, zero), title, subtitle, f"{unit}. {alt}")

    def lines(
        self,
        drawn: Sequence[figures.Line],
        title: str,
        subtitle: str,
        x: str,
        y: str,
        ticks: Sequence[Any] | None = None,
    ) -> Html:
        alt = "; ".join(
            f"{line.label} from {np.asarray(line.y)[0]:.3g} to {np.asarray(line.y)[-1]:.3g}" for line in drawn
        )
        return self._figure(
            figures.lines(drawn, x, y, ticks), title, subtitle, f"{y} against {x or 'condition'}. {alt}"
        )

    def _figure(self, svg: bytes, title: str, subtitle: str, alt: str) -> Html:
        address = self.file("figures", f"{title}.svg", svg)
        width, height = (
            round(float(size) * 4 / 3) for size in re.findall(rb'(?:width|height)="([\d.]+)pt"', svg)[:2]
        )
        caption = tag(
            "figcaption",
            tag("strong", title),
            " ",
            tag("a.download", "SVG", href=address, download=True),
            tag("small", subtitle),
        )
        return tag(
            "figure.panel",
            caption,
            tag("img", src=address, alt=f"{title}. {alt}"[:1500], width=width, height=height),
        )

    def table(
        self,
        title: str,
        rows: Sequence[Mapping[str, Any]],
        caption: Any = None,
        exact: pd.DataFrame | None = None,
        most: int = MOST_ROWS,
    ) -> Html:
        """`rows` are what is shown. The CSV holds `exact`, the unrounded values, where that is given."""
        if not rows:
            return join()
        columns = [
            name
            for name in dict.fromkeys(name for row in rows for name in row)
            if any(row.get(name, "") != "" for row in rows)
        ]
        plain = [[_text(row.get(name, "")) for name in columns] for row in rows]
        kinds = [_kind(cells) for cells in zip(*plain, strict=True)]
        head = tag(
            "tr", (tag(f"th{kind}", name, scope="col") for name, kind in zip(columns, kinds, strict=True))
        )
        body = (
            tag(
                "tr",
                (
                    tag(f"td{kind}{('.missing' if row.get(name) == 'missing' else '')}", row.get(name, ""))
                    for name, kind in zip(columns, kinds, strict=True)
                ),
            )
            for row in rows[:most]
        )
        files = {
            "CSV": self.file(
                "tables",
                f"{title}.csv",
                csv_text(pd.DataFrame(plain, columns=columns) if exact is None else exact).encode(),
            ),
            "LaTeX": self.file("tables", f"{title}.tex", _latex(columns, kinds, plain).encode()),
        }
        links = (
            join(" ", tag("a.download", kind, href=address, download=True)) for kind, address in files.items()
        )
        table = tag(
            "div.scroll",
            tag("table", tag("thead", head), tag("tbody", body)),
            tabindex=0,
            role="region",
            aria_label=title,
        )
        rest = (
            note(f"The first {most} of {len(rows):,} rows; the CSV has them all.")
            if len(rows) > most
            else None
        )
        return tag(
            "figure.table",
            tag("figcaption", tag("strong", title), links, caption and tag("small", caption)),
            table,
            rest,
        )


def _text(cell: Any) -> str:
    return (
        cell.replace(Html("<small>"), Html(" <small>")).replace(Html("<li>"), Html(" <li>")).striptags()
        if isinstance(cell, Html)
        else str(cell)
    )


def _kind(cells: Sequence[str]) -> str:
    if all(map(NUMERIC.fullmatch, cells)):
        return ".number"
    longest = max(map(len, cells))
    return ".prose" if longest > 40 else ".short" if longest <= 16 else ""


def _latex(columns: list[str], kinds: list[str], rows: list[list[str]]) -> str:
    head, *body = (" & ".join(cell.translate(LATEX) for cell in row) + r" \\" for row in [columns, *rows])
    layout = "".join("r" if kind == ".number" else "l" for kind in kinds)
    return "\n".join(
        [
            r"% needs \usepackage{booktabs}",
            rf"\begin{{tabular}}{{{layout}}}",
            r"\toprule",
            head,
            r"\midrule",
            *body,
            r"\bottomrule",
            r"\end{tabular}",
            "",
        ]
    )
