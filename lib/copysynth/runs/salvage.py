"""Going on from a damaged ledger: every row that can be read is kept, and the damaged file is put aside."""

import shutil
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import count
from pathlib import Path
from typing import Any

from copysynth.core.errors import InputError, counted
from copysynth.core.files import PARTIAL
from copysynth.runs.ledger import JSON_COLUMNS, TABLES, Ledger, Record, is_readable
from copysynth.runs.publishing import published
from copysynth.runs.run import Run

EXPORTS = ("results", "site", "notebooks")
PAGE_BYTES, SMALLEST_ROW_BYTES = 4096, 20


def mend_ledger(folder: Path) -> None:
    """Under the run's lock. A new folder gets its ledger here too."""
    ledger = Run(folder).ledger
    if _is_sound(ledger):
        return
    had_ledger = ledger.path.exists() and ledger.path.stat().st_size > 0
    fresh = Ledger(folder / f"ledger{PARTIAL}")
    fresh.path.unlink(missing_ok=True)
    fresh.create()
    aside = next(path for n in count(1) if not (path := folder / f"damaged-{n}").exists())
    rows: dict[str, list[Any]] = {}
    if had_ledger:
        aside.mkdir()
        shutil.copyfile(ledger.path, aside / ledger.path.name)
        rows = _readable_rows(ledger.path, fresh.path)
        fresh.add(**rows)
    ledger.path.with_name(f"{ledger.path.name}-journal").unlink(missing_ok=True)
    fresh.path.replace(ledger.path)
    # Without its list of files, copysynth cannot tell its own from the user's, and may replace neither.
    for name in (name for name in EXPORTS if (folder / name).exists() and not _is_listed(Run(folder), name)):
        aside.mkdir(exist_ok=True)
        (folder / name).rename(aside / name)
    if aside.exists():
        print(
            f"The ledger was damaged or gone. {counted(len(rows.get('records', ())), 'result')} "
            "could be read and "
            f"kept, and `copysynth report` computes the rest again. The old files are in {aside}.",
            file=sys.stderr,
        )


def _is_sound(ledger: Ledger) -> bool:
    try:
        return not ledger.integrity_faults() and all(ledger.rows(table) is not None for table in JSON_COLUMNS)
    except InputError:
        return False


def _is_listed(run: Run, name: str) -> bool:
    files = (path.relative_to(run.folder / name).as_posix() for path in (run.folder / name).rglob("*.*"))
    return set(files) <= set((published(run, name) or {}).get("files", ()))


def _readable_rows(damaged: Path, empty: Path) -> dict[str, list[Any]]:
    # The first page holds only the schema, so an empty ledger's can stand in for a damaged one.
    first_page = bytearray(empty.read_bytes()[:PAGE_BYTES])
    first_page[28:32] = bytes(4)  # no page count: SQLite then goes by the size of the file
    data = first_page + damaged.read_bytes()[PAGE_BYTES:]
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.deserialize(data + bytes(-len(data) % PAGE_BYTES))
        connection.text_factory = lambda text: text.decode(errors="replace")
        found = {table: list(_rows(connection, table, len(data) // SMALLEST_ROW_BYTES)) for table in TABLES}
    rows = {table: [row for row in found[table] if is_readable(table, row)] for table in TABLES}
    rows["records"] = [row for row in rows["records"] if Record(*row).is_consistent]
    rows["finished"] = [(record.attempt, record.identity) for record in map(Record._make, rows["records"])]
    numbers = {row[0] for table in ("records", "plans", "endings") for row in rows[table]}
    attempts = {number: (number, "", "{}", None) for number in numbers} | {
        row[0]: row for row in rows["attempts"]
    }
    return rows | {"attempts": sorted(attempts.values())}


def _rows(connection: sqlite3.Connection, table: str, most: int) -> Iterator[tuple[Any, ...]]:
    """One at a time, so that a damaged page costs only its own rows."""
    for rowid in range(1, most):
        with suppress(sqlite3.Error):
            if not (
                row := connection.execute(
                    f"SELECT rowid, * FROM {table} WHERE rowid >= ? LIMIT 1", [rowid]
                ).fetchone()
            ):
                return
            if row[0] == rowid:
                yield row[1:]
