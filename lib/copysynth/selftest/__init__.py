"""`copysynth selftest`: signals with known answers go through the real pipeline."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from copysynth.results.gates import Gate
from copysynth.selftest import alignment, vocoder


def run_selftest() -> Iterator[Gate]:
    for chain in (vocoder, alignment):
        with tempfile.TemporaryDirectory() as folder:
            yield from chain.gates(*chain.measure(Path(folder)))
