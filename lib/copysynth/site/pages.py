"""A page is a notebook's prose and folded code, which Quarto renders, with a slot for each cell's outputs.

The outputs go into their slots afterwards. Quarto would expand shortcodes in users' text and load jQuery
from the network; and this way it can work while the notebooks run. The files that outputs carry become
files of the site.
"""

import base64
import hashlib
import re
from itertools import count
from pathlib import Path
from typing import Any

import mistune
from markupsafe import Markup

from copysynth.core.errors import InputError
from copysynth.core.files import write_atomically
from copysynth.core.privacy import scrub

FILES = {
    "audio/flac": ("audio", "flac"),
    "image/svg+xml": ("figures", "svg"),
    "image/png": ("figures", "png"),
    "image/jpeg": ("figures", "jpg"),
    "application/pdf": ("figures", "pdf"),
    "text/csv": ("tables", "csv"),
    "application/x-tex": ("tables", "tex"),
}
EMBEDDED = re.compile(r'(?<=\s)(src|href)="data:([\w/+.-]+);base64,([^"]*)"')
CLIP = re.compile(r'(src)="data:(audio/flac);base64,([^"]*)"')
ASSET = re.compile(r'<(style|script) data-asset="([\w.]+)">(.*?)</\1>', re.DOTALL)
IMAGE = re.compile(r'<img src="(figures/\w+\.svg)" alt="([^"]*)" width="(\d+)" height="(\d+)">')
# What matplotlib's calls return, which Jupyter prints when one ends a cell.
ARTISTS = re.compile(r"[\[(]*(<matplotlib\.|<Axes|<Figure|Text\(|None,|<table )")


def outline(notebook: Any) -> str:
    """What Quarto is given. The opening comment keeps it from taking the first heading for a title."""
    parts = [_raw("<!-- -->")]
    numbers = count()
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            parts.append(cell.source)
        elif _is_shown(cell):
            fence = "`" * max(3, 1 + max(map(len, re.findall("`+", cell.source)), default=0))
            code = f"{fence}{{.python shortcodes=false}}\n{cell.source}\n{fence}"
            parts += [_raw('<details class="code"><summary>code</summary>'), code]
            parts.append(_raw(f"</details><!--outputs {next(numbers)}-->"))
    return "\n\n".join(parts)


def _is_shown(cell: Any) -> bool:
    is_parameters = {"parameters", "injected-parameters"} & set(cell.metadata.get("tags", ()))
    return cell.cell_type == "code" and bool(cell.source.strip()) and not is_parameters


class Outputs:
    """Those of one executed notebook, as HTML. The notebook's own players are pointed at the site."""

    def __init__(self, executed: Any, site: Path, is_private: bool) -> None:
        self.site, self.is_private = site, is_private
        #: The elements that load its styles and scripts, by file name.
        self.assets: dict[str, str] = {}
        #: By address, how each clip follows from the run's arrays.
        self.clips: dict[str, Any] = {}
        self.by_cell = [
            "\n".join(map(self._html, cell.outputs)) for cell in filter(_is_shown, executed.cells)
        ]

    def filled(self, rendered: str) -> str:
        return re.sub(r"<!--outputs (\d+)-->", lambda slot: self.by_cell[int(slot[1])], rendered)

    def _html(self, output: Any) -> str:
        shown = output.get("data") or {"text/plain": output.get("text", "")}
        if "text/html" in shown:
            html = shown["text/html"]
            html = html if not html or "data-asset" in html else f'<div class="output">{html}</div>'
        elif "text/markdown" in shown:
            html = f'<div class="output">{mistune.html(shown["text/markdown"])}</div>'
        elif kind := next((kind for kind in FILES if kind.startswith("image/") and kind in shown), None):
            data = base64.b64encode(shown[kind].encode()).decode() if "svg" in kind else shown[kind]
            html = f'<img alt="A figure" src="data:{kind};base64,{data}">'
        else:
            text = shown.get("text/plain", "")
            is_noise = output.output_type != "stream" and ARTISTS.match(text)
            html = (
                ""
                if is_noise or not text.strip()
                else Markup("<pre><code>{}</code></pre>").format(scrub(text))
            )
        if not html:
            return ""
        origins = output.get("metadata", {}).get("clips", {})
        if origins:  # the run's copy of the notebook plays the site's files, and so stays small
            html = CLIP.sub(lambda found: self._file(found, origins), html)
            shown["text/html"] = html.replace('src="audio/', 'src="../site/audio/')
        html = EMBEDDED.sub(lambda found: self._file(found, origins), ASSET.sub(self._asset, str(html)))
        return IMAGE.sub(self._with_links, html)

    def _asset(self, found: re.Match[str]) -> str:
        element, name, text = found.groups()
        if name not in self.assets:
            write_atomically(self.site / "assets" / name, text.encode())
            link = (
                '<link rel="stylesheet" href="assets/{}">'
                if element == "style"
                else '<script src="assets/{}"></script>'
            )
            self.assets[name] = link.format(name)
        return ""

    def _file(self, found: re.Match[str], origins: dict[str, Any]) -> str:
        attribute, kind, text = found.groups()
        if kind.startswith("audio/") and self.is_private:
            raise InputError(
                "a notebook plays audio, and this run is private; take that cell out, or give --audio"
            )
        if kind not in FILES:
            return found[0]
        data, (folder, suffix) = base64.b64decode(text), FILES[kind]
        digest = hashlib.sha256(data).hexdigest()
        address = f"{folder}/{digest[:16]}.{suffix}"
        if not (self.site / address).exists():
            # A figure's links start from its own folder.
            write_atomically(
                self.site / address,
                re.sub(rb'(<a xlink:href=")(?=\w+\.html)', rb"\1../", data) if suffix == "svg" else data,
            )
            if folder == "audio":  # from file://, a script can read audio only as another script
                write_atomically(
                    self.site / f"{address}.js",
                    f'copysynth.arrived("{Path(address).name}", "{text}");\n'.encode(),
                )
        self.clips |= {address: origins[digest]} if digest in origins else {}
        return f'{attribute}="{address}"'

    def _with_links(self, image: re.Match[str]) -> str:
        """A picture's links work only where it is embedded as an object."""
        address, alt, width, height = image.groups()
        if b"<a xlink:href" not in (self.site / address).read_bytes():
            return image[0]
        size = f'width="{width}" style="aspect-ratio:{width}/{height}"'
        return (
            f'<object data="{address}" type="image/svg+xml" role="img" '
            f'aria-label="{alt}" tabindex="-1" {size}></object>'
        )


def _raw(html: str) -> str:
    return f"```{{=html}}\n{html}\n```"
