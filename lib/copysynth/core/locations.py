"""Where the bundled files, the user's cache and the runs are."""

import os
from pathlib import Path

PACKAGE = Path(__file__).parent.parent
# A wheel carries the notebooks and studies inside the package; a checkout has them at its root.
BUNDLE = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parent.parent
NOTEBOOKS = BUNDLE / "notebooks"
STUDIES = BUNDLE / "params"


def cache_folder() -> Path:
    user_cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("COPYSYNTH_CACHE") or user_cache / "copysynth").absolute()


def runs_folder() -> Path:
    return Path(os.environ.get("COPYSYNTH_RUNS") or "runs")
