"""Rendering executed notebooks into a site that needs no server and no network."""

import re
import shutil
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from copysynth.errors import InputError, Stopped
from copysynth.locations import BUNDLE
from copysynth.plan.model import Plan
from copysynth.processes import Tethered
from copysynth.report.markup import Html, notice, tag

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


def render(notebooks: Mapping[str, Any], plan: Plan, scratch: Path) -> None:
    """Add the pages to `scratch/site`, which already holds the figures, tables and audio that they show."""
    import nbformat

    project, site = scratch / "quarto", scratch / "site"
    project.mkdir()
    shutil.copyfile(BUNDLE / "_quarto.yml", project / "_quarto.yml")
    shutil.copyfile(ASSETS / "page.html", project / "page.html")
    (project / "title.html").write_text(_inert(tag("title", plan.title)), encoding="utf-8")
    for name, notebook in notebooks.items():
        nbformat.write(
            _as_page(notebook, _header(name, [page for page in TITLES if page in notebooks], plan)),
            project / f"{name}.ipynb",
        )
    log = scratch / "quarto.log"
    with log.open("wb") as output:
        quarto = Tethered([*quarto_command(), "render"], cwd=project, stdout=output, stderr=output)
    try:
        failed = quarto.process.wait()
    finally:
        quarto.kill()
    if failed or not all((project / "_site" / f"{name}.html").is_file() for name in notebooks):
        raise Stopped(
            "Quarto could not render the site; the last one is "
            f"untouched.\n{log.read_text(errors='replace')[-2000:]}"
        )
    shutil.copytree(
        ASSETS, site / "assets", ignore=shutil.ignore_patterns("page.html"), copy_function=shutil.copyfile
    )
    for name in notebooks:
        (project / "_site" / f"{name}.html").replace(site / f"{name}.html")
    if broken := broken_links(site):
        raise Stopped(f"the rendered site lacks {broken[0]}; the last one is untouched")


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
