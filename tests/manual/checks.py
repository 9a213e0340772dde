"""How each piece of code in the manual is checked. A piece that no rule covers is a failure."""

import re
import shlex
import subprocess
from enum import Enum, auto
from importlib.util import find_spec

from tests.manual.pages import PAGES, ROOT, code_of, parse_attentiond


class Check(Enum):
    RUN = auto()
    """In the page's order, in a folder that holds the files which the manual speaks of."""
    CLIENT = auto()
    """Run against a daemon with a visitor."""
    CONFIG = auto()
    """Loaded."""
    PARSE = auto()
    SHOWN = auto()
    """No code of ours: output, a diagram, or another program's settings."""


# The first rule that matches counts.
RULES = (
    ("sh", r"^attentiond (doctor|calibrate|run --camera 0)", Check.PARSE),  # hardware; tests/servos has them on fakes
    ("sh", r"^attentiond .*(--address|--scheduler|0\.0\.0\.0)", Check.PARSE),  # other machines
    ("sh", r"^attentiond (learn |sim tag|sim free-view)", Check.PARSE),  # long, or needs a long log
    ("sh", r"^attentiond (watch|send) ", Check.CLIENT),
    ("sh", r"^(attentiond |\(umask )", Check.RUN),
    ("sh", r"^(sudo|docker) ", Check.PARSE),  # root
    ("sh", r"^(make|pip|python3 -m venv|\. \.venv/)", Check.PARSE),  # installing, or the tests themselves
    ("sh", r"^python (examples/|-m benchmarks)", Check.PARSE),  # tests/rigs runs those examples
    ("sh", r"^(\w+=\w+ )*dask ", Check.PARSE),  # servers on fixed ports
    ("python", r"attentiond\.Client", Check.CLIENT),
    ("python", r"print\(", Check.RUN),
    ("toml", "", Check.CONFIG),
    ("text", "", Check.SHOWN),
    ("mermaid", "", Check.SHOWN),
)
CODE = [code for page in PAGES for code in code_of(page)]


def check_of(code):
    matching = (check for language, rule, check in RULES if language == code.language and re.search(rule, code.text))
    return next(matching, None)


def code_to(check):
    return [code for code in CODE if check_of(code) is check]


def parse_line(line):
    """With the real parser if the command is ours or make's. Of others, the shell's syntax and our files."""
    subprocess.run(["bash", "-n", "-c", line], check=True)
    words = shlex.split(line.removesuffix("&"))
    for word in words:
        if re.match(r"(deploy|examples|configs)/|constraints\.txt", word):
            assert (ROOT / word).exists(), word
    if re.match(r"(sudo \S+/)?attentiond ", line):
        parse_attentiond(line)
    elif words[0] == "make":
        subprocess.run([*words, "--dry-run"], cwd=ROOT, check=True, capture_output=True)
    elif words[:2] == ["python", "-m"]:
        assert find_spec(words[2]), words[2]
