"""HTML in which users' text stays text: anything that is not already `Html` is escaped."""

import math
from collections.abc import Iterable
from typing import Any

from markupsafe import Markup, escape

VOID = {"img", "input", "br"}
STATUS_WORDS = {"not_run": "not run", "no_record": "no record"}


class Html(Markup):
    def _repr_html_(self) -> str:
        return str(self)

    def __repr__(self) -> str:
        return "<HTML>"


def join(*parts: Any) -> Html:
    """Iterables are flattened, and None is left out."""
    pieces = (
        join(*part) if isinstance(part, Iterable) and not isinstance(part, str) else part for part in parts
    )
    return Html("".join(escape(piece) for piece in pieces if piece is not None))


def tag(name: str, /, *content: Any, **attributes: Any) -> Html:
    """`name` may carry classes, as in "p.note". In an attribute's name, `_` stands for `-`."""
    name, *classes = name.split(".")
    attributes = {"class": " ".join(classes) or None, **attributes}
    written = "".join(
        f" {key.replace('_', '-')}" + ("" if value is True else f'="{escape(value)}"')
        for key, value in attributes.items()
        if value is not None and value is not False
    )
    return Html(f"<{name}{written}>" + ("" if name in VOID else f"{join(*content)}</{name}>"))


def note(*content: Any) -> Html:
    return tag("p.note", *content)


def notice(*content: Any) -> Html:
    return tag("p.notice", *content)


def folded(summary: Any, *content: Any) -> Html:
    return tag("details", tag("summary", summary), *content)


def bullets(items: Iterable[Any]) -> Html:
    return tag("ul", (tag("li", item) for item in items))


def grid(panels: Iterable[Any]) -> Html:
    return tag("div.panels", panels)


def number(value: float, digits: int = 3, signed: bool = False) -> str:
    if math.isnan(value):
        return "missing"
    return f"{round(value, digits) + 0:{('+' if signed else '')},.{digits}f}".replace("-", "−")


def digits_for(values: Iterable[float]) -> int:
    """Three decimals for numbers under 10, and fewer as they grow."""
    largest = max((abs(value) for value in values if not math.isnan(value)), default=0)
    return 3 if largest < 10 else 2 if largest < 100 else 1


def between(low: float, high: float, digits: int = 3, signed: bool = False) -> str:
    return "none" if math.isnan(low) else f"{number(low, digits, signed)} to {number(high, digits, signed)}"


def series(items: Iterable[str], limit: int = 8) -> str:
    words = list(items)
    words = words if len(words) <= limit else [*words[: limit - 1], f"{len(words) - limit + 1:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def edit_name(edit: float) -> str:
    return f"{edit:+g} semitones".replace("-", "−") if edit else "unedited"


def status_name(status: str) -> str:
    return STATUS_WORDS.get(status, status)
