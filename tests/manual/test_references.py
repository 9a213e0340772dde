"""What the manual names must exist: pages, headings, files, options and keys, with the defaults that it gives."""

import re
import tomllib
from functools import reduce
from pathlib import Path

import click
import pytest
from pydantic import BaseModel

from attentiond.cli.main import cli
from attentiond.config import Config
from attentiond.microphones import PRESETS
from attentiond.regions import Region
from drivers.sim.scenarios import SCENARIOS
from tests.manual.pages import PAGES, ROOT, parse_attentiond, prose_of, spans_of, text_of

FOLDERS = ("attentiond", "actors", "drivers", "benchmarks", "configs", "deploy", "examples", "tests")
FILES = [path for folder in FOLDERS for path in (ROOT / folder).rglob("*") if "__pycache__" not in path.parts]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def links_of(page):
    for link in re.findall(r"\]\(([^)]+)\)", prose_of(page)):
        if "://" not in link:
            path, _, anchor = link.partition("#")
            yield (page.parent / path).resolve() if path else page.resolve(), anchor


def anchors_of(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def keys_of(table, prefix=""):
    """Each dotted key, and its default."""
    for name, value in table:
        yield prefix + name, value
        if isinstance(value, BaseModel):
            yield from keys_of(value, f"{prefix}{name}.")


def options_of(command):
    for parameter in command.get_params(click.Context(command)):
        yield from parameter.opts
    for each in getattr(command, "commands", {}).values():
        yield from options_of(each)


DEFAULTS = dict(keys_of(Config()))


@each_page
def test_links_lead_to_a_file_and_a_heading(page):
    broken = [
        (path.name, anchor)
        for path, anchor in links_of(page)
        if not path.exists() or (anchor and anchor not in anchors_of(path))
    ]
    assert not broken


def test_the_readme_leads_to_every_page_and_the_manual_to_every_example():
    assert {path for path, _ in links_of(PAGES[0])} >= {page.resolve() for page in PAGES[1:]}
    assert {path for page in PAGES for path, _ in links_of(page)} >= set(ROOT.resolve().glob("examples/*.py"))


def test_pages_that_the_source_mentions_exist():
    sources = [path for path in FILES if path.suffix in (".py", ".toml", ".service", ".yaml")]
    mentions = {
        (path.name, page)
        for path in (*sources, ROOT / "Dockerfile", ROOT / "NOTICE")
        for page in re.findall(r"docs/[\w-]+\.md", text_of(path))
    }
    assert not {(name, page) for name, page in mentions if not (ROOT / page).exists()}


@each_page
def test_the_source_files_that_a_page_names_exist(page):
    named = {span for span in spans_of(page) if re.fullmatch(r"[\w*/]+\.py", span) and not span.startswith("FOLDER")}
    assert not {name for name in named if not any(path.match(name) for path in FILES)}


@each_page
def test_the_options_and_config_keys_that_a_page_names_exist(page):
    spans = spans_of(page)
    of_benchmarks = re.findall(r'"(--[a-z-]+)"', "".join(map(text_of, ROOT.glob("benchmarks/*.py"))))
    named = {option for span in spans for option in re.findall(r"(?<![\w-])--[a-z][a-z-]*", span)}
    assert not named - {*options_of(cli), *of_benchmarks}

    pattern = rf"(?<![\w./])(?:{'|'.join(Config.model_fields)})(?:\.[a-z_0-9]+)+"
    keys = {key for span in spans for key in re.findall(pattern, span) if Path(key).suffix not in (".py", ".csv")}
    assert not keys - DEFAULTS.keys()


@each_page
def test_the_commands_in_a_pages_prose_parse(page):
    for span in spans_of(page):
        if re.fullmatch(r"attentiond [a-z]\S* .+", span):
            parse_attentiond(span)


def rows_of_the_configuration():
    """The dotted keys of each row, and its defaults."""
    sections = re.findall(
        r"^## \[(\w+)\]\n((?s:.*?))(?=^## |\Z)", text_of(ROOT / "docs/configuration.md"), re.MULTILINE
    )
    for section, text in sections:
        for keys, defaults in re.findall(r"^\| (`[^|]*)\|([^|]*)\|", text.partition("| Preset |")[0], re.MULTILINE):
            yield [f"{section}.{key}" for key in re.findall("`(.*?)`", keys)], defaults.strip()


def test_the_configuration_page_has_every_key_and_no_other():
    listed = {key for keys, _ in rows_of_the_configuration() for key in keys}
    tables = {key for key, value in DEFAULTS.items() if isinstance(value, BaseModel)}
    assert listed - tables == DEFAULTS.keys() - tables - {"regions"}
    page = text_of(ROOT / "docs/configuration.md")
    assert [key for key in Region.model_fields if f"\n{key} = " not in page] == []
    assert [preset for preset in PRESETS if f"| `{preset}` |" not in page] == []


def test_the_configuration_page_gives_the_real_defaults():
    real, given = Config().model_dump(mode="json"), {}
    for keys, defaults in rows_of_the_configuration():
        if re.fullmatch("`[^`]*`(, `[^`]*`)*", defaults):
            values = tomllib.loads(f"values = [{defaults.replace('`', '')}]")["values"]
            given |= zip(keys, values * len(keys) if len(values) == 1 else values, strict=True)
        elif defaults.startswith("none"):
            assert not any(DEFAULTS[key] for key in keys), keys
    assert len(given) > 50
    assert given == {key: reduce(dict.get, key.split("."), real) for key in given}


def test_every_command_and_scenario_is_in_the_manual():
    assert not cli.commands.keys() - set(spans_of(ROOT / "docs/quick-start.md"))
    page = text_of(ROOT / "docs/simulator.md")
    scored = [name for name, scenario in SCENARIOS.items() if not scenario.endless]
    assert [name for name in scored if not re.search(rf"(`|### ){name}[` \n]", page)] == []
