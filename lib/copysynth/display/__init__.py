"""Objects that show themselves in any notebook, and look the same in JupyterLab and on the site."""

from copysynth.display.tables import table
from copysynth.display.text import bullets, heading, links, note, say, warn

__all__ = ["bullets", "heading", "links", "note", "say", "table", "warn"]
