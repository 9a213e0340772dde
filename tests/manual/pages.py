"""The README and the docs, taken apart."""

import re
import shlex
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import click
import msgpack

from attentiond.assignments import parse_assignments
from attentiond.cli.main import cli
from attentiond.commands import parse_command
from attentiond.config import load_config
from attentiond.protocol import TOPICS
from drivers.sim.scenarios import scenario_named

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FENCE = re.compile(r"^ *```(.*)\n((?s:.*?))^ *```$", re.MULTILINE)


class Code(NamedTuple):
    """A block or, for the shell, one line of it."""

    page: str
    language: str
    text: str


def text_of(page):
    return page.read_text(encoding="utf-8")


def prose_of(page):
    return FENCE.sub("", text_of(page))


def spans_of(page):
    return [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", prose_of(page))]


def code_of(page):
    for language, text in FENCE.findall(text_of(page)):
        lines = (re.sub(r"(^|\s)#.*", "", line).strip() for line in text.replace("\\\n", "").splitlines())
        yield from (Code(page.name, language, each) for each in (filter(None, lines) if language == "sh" else [text]))


def parse_attentiond(line):
    """Give a command line to the real parsers of options, settings and bus commands, and run nothing."""
    words = shlex.split(re.split(r" [>&|]", line)[0])
    command, words = cli, words[[Path(word).name for word in words].index("attentiond") + 1 :]
    with ExitStack() as stack:
        context = None
        while isinstance(command, click.Group):
            context = stack.enter_context(click.Context(command, context))
            name, command, words = command.resolve_command(context, words)
        given = stack.enter_context(command.make_context(name, words, context)).params
    load_config(None, given.get("settings", ()))
    assert set(given.get("topics", ())) <= set(TOPICS)
    if given.get("scenario"):
        scenario_named(given["scenario"])
    if name == "send":
        parse_command(msgpack.packb({"command": given["command"], **parse_assignments(given["fields"])}))
