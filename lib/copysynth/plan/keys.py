"""What planning the keys of either kind of study takes and gives."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from copysynth.plan.model import Key, Name, Recording
from copysynth.systems.external import SavedOutput


class Inputs(NamedTuple):
    recordings: list[Recording]
    identities: Mapping[Name, str]
    #: Folder systems' files, by system, recording and edit.
    saved: Mapping[tuple[str, str, float], SavedOutput]


class Planned(NamedTuple):
    key: Key
    #: What its worker needs besides the recording and the result that it is made from.
    extra: Any = None
