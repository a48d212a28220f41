"""Keeping local paths and the environment out of text that will be published."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

QUOTED_FOLDERS = re.compile(r"""(?<=['"])/[^'"\n]*/""")
BARE_FOLDERS = re.compile(r"""(?:(?<![\w/.…}])|(?<=\bfile://))/(?:[^\s'"/]+/)+""")
URL_SECRETS = re.compile(r"""(\w+://)(?:[^/\s@]*@)?([^\s?'"]*)(?:\?[^\s'"]*)?""")
SHORTEST_SECRET, SHORTEST_ARGUMENT = 12, 6


def scrub(text: str, folders: Iterable[Path] = (), arguments: Iterable[str] = ()) -> str:
    """Absolute paths keep only their last name.

    `folders` are known ones, which may hold spaces. `arguments` are what a plug-in was given, any of
    which may be a password that its error message repeats.
    """
    for argument in sorted(arguments, key=len, reverse=True):
        if len(argument) >= SHORTEST_ARGUMENT:
            text = text.replace(argument, "[argument]")
    for folder in sorted(map(str, folders), key=len, reverse=True):
        if len(folder) > 1:
            text = text.replace(folder, "…")
    text = BARE_FOLDERS.sub("…/", QUOTED_FOLDERS.sub("…/", URL_SECRETS.sub(r"\1\2", text)))
    for name, value in os.environ.items():
        if value and value in text:
            text = text.replace(f"{name}={value}", "[environment]")
            if len(value) >= SHORTEST_SECRET:
                text = text.replace(value, "[environment]")
    return text
