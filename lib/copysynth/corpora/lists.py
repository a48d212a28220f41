"""Recording lists, as spreadsheets and editors save them."""

import csv
import io
import re
from collections.abc import Collection
from pathlib import Path

from copysynth.core.errors import InputError
from copysynth.core.files import read_text
from copysynth.corpora.base import MOST_RECORDINGS

MAX_BYTES = 50_000_000
SEPARATORS = ",;\t|"


def read_list(path: Path, required: str, optional: Collection[str]) -> list[tuple[int, dict[str, str]]]:
    """Line numbers, and rows by lower-case column name. Titles and blank rows are passed over."""
    lines = io.StringIO(read_text(path, MAX_BYTES)).readlines()
    start, separator, header = _find_header(lines, required, path)
    for name in {required, *optional}:
        if header.count(name) > 1:
            raise InputError(f"{path}, line {start + 1}: the column '{name}' is there twice")
    reader = csv.reader(lines[start + 1 :], delimiter=separator, skipinitialspace=True, strict=True)
    rows = []
    try:
        for cells in reader:
            line, cells = start + 1 + reader.line_num, [cell.strip() for cell in cells]
            row = dict(zip(header, cells, strict=False))
            if any(cells[len(header) :]):
                raise InputError(
                    f"{path}, line {line}: more cells than the header has; put text with '{separator}' "
                    "in quotes"
                )
            if any(cells) and not row.get(required):
                raise InputError(f"{path}, line {line}: the {required} is empty")
            rows += [(line, row)] if any(cells) else []
            if len(rows) > MOST_RECORDINGS:
                raise InputError(f"{path} lists more than the limit of {MOST_RECORDINGS:,} recordings")
    except csv.Error as error:
        raise InputError(
            f"{path}, line {start + 1 + reader.line_num}: a quote is misplaced ({error})"
        ) from None
    if not rows:
        raise InputError(f"{path} lists no recordings")
    return rows


def _find_header(lines: list[str], required: str, path: Path) -> tuple[int, str, list[str]]:
    for index, line in enumerate(lines[:20]):
        for separator in SEPARATORS:
            cells = next(csv.reader([line[:10_000]], delimiter=separator, skipinitialspace=True), [])
            if required in (header := [re.sub(r"[\s-]+", "_", cell.strip().lower()) for cell in cells]):
                return index, separator, header
    raise InputError(f"{path} needs a header row with a column named '{required}'")
