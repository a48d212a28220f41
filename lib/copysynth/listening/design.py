"""Who hears what. Nothing here sees a score."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from copysynth.core.hashing import identify
from copysynth.plan.model import Recording

#: With the hidden reference and two anchors, these are BS.1534-3's twelve stimuli.
MOST_MUSHRA_SYSTEMS = 9
MOST_RECORDINGS_A_SITTING, MOST_MOS_CLIPS = 12, 60


class Item(NamedTuple):
    """One recording, through the systems that a listener hears it from."""

    recording: str
    systems: tuple[str, ...]


def across_speakers(recordings: Sequence[Recording], seed: int) -> list[str]:
    """Their ids in a seeded order that takes one from every speaker before a second from any."""
    by_speaker: dict[str, list[str]] = {}
    for recording in sorted(
        recordings, key=lambda each: (identify(seed, each.speaker), identify(seed, each.id))
    ):
        by_speaker.setdefault(recording.speaker, []).append(recording.id)
    return [name for turn in zip_longest(*by_speaker.values()) for name in turn if name is not None]


def sittings(recordings: Sequence[str], systems: Sequence[str], kind: str, seed: int) -> list[list[Item]]:
    """Parts for one listener each. Together they hold every system on every recording exactly once."""
    blocks = -(-len(recordings) // MOST_RECORDINGS_A_SITTING)
    most = MOST_MOS_CLIPS // -(-len(recordings) // blocks) if kind == "mos" else MOST_MUSHRA_SYSTEMS
    groups = -(-len(systems) // most)
    parts: list[list[Item]] = [[] for _ in range(blocks * groups)]
    for block in range(blocks):
        for row, recording in enumerate(recordings[block::blocks]):
            # One order serves a whole round of the Latin square; the next round brings other neighbours.
            order = sorted(systems, key=lambda system: identify(seed, block, row // groups, system))
            for group in range(groups):
                parts[block * groups + (group + row) % groups].append(
                    Item(recording, tuple(order[group::groups]))
                )
    return parts
