"""Rendering executed notebooks into a site that needs no server and no network."""

import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Collection
from pathlib import Path
from typing import Any

from copysynth.core.errors import InputError, Stopped
from copysynth.core.locations import BUNDLE
from copysynth.plan.model import Plan
from copysynth.runs.processes import Tethered
from copysynth.site.markup import Html, notice, tag

ASSETS = Path(__file__).parent / "assets"
# In the order of the menu.
TITLES = {
    "index": "Overview",
    "listen": "Listen",
    "compare": "Compare",
    "score": "Scores",
    "bands": "Bands",
    "synthesize": "Synthesis",
    "leaderboards": "Leaderboards",
    "boundaries": "Examples",
    "align": "Systems",
    "degrade": "Conditions",
    "freeze": "Study",
    "coverage": "Coverage",
}


def quarto_command() -> list[str]:
    """conda's Quarto works only with its environment's variables, so its activation script runs first."""
    program = shutil.which("quarto") or shutil.which("quarto", path=str(Path(sys.prefix, "bin")))
    if program is None:
        raise InputError(
            "Quarto is not on PATH; install it from https://quarto.org or with: conda install -c "
            "conda-forge quarto"
        )
    prefix = Path(program).resolve().parent.parent
    activate = (
        'export CONDA_PREFIX="$0" PATH="$0/bin:$PATH"; for script in "$0"/etc/conda/activate.d/*deno*.sh '
        '"$0"/etc/conda/activate.d/quarto*.sh; do . "$script"; done; exec "$@"'
    )
    return (
        ["bash", "-c", activate, str(prefix), program]
        if (prefix / "etc/conda/activate.d/quarto.sh").exists()
        else [program]
    )


def require_quarto() -> None:
    # By what it prints: a Quarto that cannot find its own parts still exits with 0.
    answer = subprocess.run(
        [*quarto_command(), "--version"], capture_output=True, text=True, stdin=subprocess.DEVNULL
    )
    if not re.fullmatch(r"\d+\.\d+\S*\s*", answer.stdout) or "No such file" in answer.stderr:
        raise InputError(
            f"Quarto does not run; activate its environment or install it again.\n{answer.stderr.strip()}"
        )


class Renderer:
    """Quarto renders each page while the next notebook runs. `site` holds what the pages show."""

    def __init__(self, plan: Plan, pages: Collection[str], site: Path) -> None:
        self.plan, self.pages, self.site = plan, pages, site
        self._running: dict[str, Tethered] = {}
        # Quarto takes brackets and braces in a path for a pattern, so such a run renders elsewhere.
        is_plain = re.fullmatch(r"[\w ./-]+", str(site.resolve()))
        self._projects = tempfile.TemporaryDirectory(
            prefix="copysynth-", dir=site.parent if is_plain else None
        )

    def start(self, name: str, executed: Any) -> None:
        import nbformat

        project = Path(self._projects.name, name)
        project.mkdir()
        shutil.copyfile(BUNDLE / "_quarto.yml", project / "_quarto.yml")
        shutil.copyfile(ASSETS / "page.html", project / "page.html")
        (project / "title.html").write_text(_inert(tag("title", self.plan.title)), encoding="utf-8")
        header = _header(name, [page for page in TITLES if page in self.pages], self.plan)
        nbformat.write(_as_page(executed, header), project / "page.ipynb")
        with (project / "log").open("wb") as log:
            self._running[name] = Tethered([*quarto_command(), "render"], cwd=project, stdout=log, stderr=log)

    def finish(self) -> None:
        assets = shutil.ignore_patterns("page.html")
        shutil.copytree(ASSETS, self.site / "assets", ignore=assets, copy_function=shutil.copyfile)
        for name, quarto in self._running.items():
            project = Path(self._projects.name, name)
            if quarto.process.wait() or not (project / "_site" / "page.html").is_file():
                log = (project / "log").read_text(errors="replace")[-2000:]
                raise Stopped(f"Quarto could not render the site; the last one is untouched.\n{log}")
            shutil.copyfile(project / "_site" / "page.html", self.site / f"{name}.html")
        if broken := broken_links(self.site):
            raise Stopped(f"the rendered site lacks {broken[0]}; the last one is untouched")

    def close(self) -> None:
        for quarto in self._running.values():
            quarto.kill()
        self._projects.cleanup()


def broken_links(site: Path) -> list[str]:
    pages = (page.read_text(encoding="utf-8") for page in site.glob("*.html"))
    links = {
        link
        for page in pages
        for link in re.findall(r'<[^<>]*\s(?:src|href)="(?!data:|https://)([^"#]+)', page)
    }
    return sorted(link for link in links if not (site / link).is_file())


def _header(name: str, pages: list[str], plan: Plan) -> Html:
    links = (
        tag("a", TITLES[page], href=f"{page}.html", aria_current="page" if page == name else None)
        for page in pages
    )
    synthetic = notice(
        tag("strong", "This speech is synthetic."),
        " It shows how the report works; results on real voices will differ.",
    )
    return tag(
        "header",
        tag("div.bar", tag("a.study", plan.title, href="index.html"), tag("nav", links, aria_label="Pages")),
        synthetic if plan.corpus["synthetic"] else None,
    )


def _as_page(executed: Any, header: Html) -> Any:
    """Prose and displayed results only: no code, stderr, parameters or timestamps."""
    from nbformat import v4

    cells = [v4.new_markdown_cell(_raw(header + Html('<main id="content">')))]
    for cell in executed.cells:
        if cell.cell_type == "markdown":
            cells.append(v4.new_markdown_cell(cell.source))
        for shown in (output.data for output in cell.get("outputs", ()) if "data" in output):
            if "image/png" in shown:
                cells.append(
                    v4.new_markdown_cell(
                        _raw(tag("img", src=f"data:image/png;base64,{shown['image/png']}", alt="A figure"))
                    )
                )
            else:  # as Markdown, because an HTML output makes Quarto load jQuery from the network
                cells.append(
                    v4.new_markdown_cell(_raw(shown.get("text/html", tag("pre", shown["text/plain"]))))
                )
    return v4.new_notebook(
        cells=[*cells, v4.new_markdown_cell(_raw("</main>"))],
        metadata={"kernelspec": executed.metadata.kernelspec},
    )


def _raw(html: str) -> str:
    return f"```{{=html}}\n{_inert(html)}\n```"


def _inert(html: str) -> str:
    """Quarto expands shortcodes even in raw HTML, and a backtick could end the block."""
    return str(html).translate({ord(letter): f"&#{ord(letter)};" for letter in "{`$\n"})
