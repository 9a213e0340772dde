"""Renders docs/figures.md and the README's figures, from the stored results, goals.toml and the templates here."""

import re
from pathlib import Path

import jinja2

from benchmarks import store
from benchmarks.page.figures import UNMEASURED, Figures, least, most, show, with_interval
from benchmarks.page.goals import read_goals
from benchmarks.suite import SUITE

PAGE, README = store.ROOT / "docs" / "figures.md", store.ROOT / "README.md"
HEADLINE = re.compile(r"(?<=<!-- figures -->\n).*?(?=<!-- /figures -->)", re.DOTALL)


def render(template: str, results: dict[str, store.Result]) -> str:
    """A benchmark's figures go by its name, with underscores: `show_object.engage`."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    runs = {benchmark.name: results.get(benchmark.name) for benchmark in SUITE}
    for name, result in runs.items():
        environment.globals[name.replace("-", "_")] = Figures(name, result["figures"]) if result else UNMEASURED
    environment.filters |= {"show": show, "ci": with_interval}
    environment.globals |= {"least": least, "most": most, "runs": runs}
    environment.globals["goals"] = read_goals(lambda expression: environment.compile_expression(expression)())
    return environment.get_template(template).render()


def documents(results: dict[str, store.Result]) -> dict[Path, str]:
    headline = render("headline.md.j2", results)
    readme, blocks = HEADLINE.subn(lambda _: headline, README.read_text(encoding="utf-8"))
    if blocks != 1:
        raise ValueError(f"{README} needs one block between the lines <!-- figures --> and <!-- /figures -->")
    return {PAGE: render("figures.md.j2", results), README: readme}


def write() -> None:
    for path, text in documents(store.stored()).items():
        path.write_text(text, encoding="utf-8")
