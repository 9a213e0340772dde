"""The goals of goals.toml, each beside its figure."""

import math
import operator
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from benchmarks.page.figures import show, with_interval
from benchmarks.store import DIGITS

BOUNDS = {
    "at_least": ("≥", operator.ge),
    "at_most": ("≤", operator.le),
    "above": (">", operator.gt),
    "below": ("<", operator.lt),
}


@dataclass(frozen=True, slots=True)
class Goal:
    what: str
    value: float
    kind: str
    bound: float
    form: str = ".2f"
    unit: str = ""
    paper: str = ""

    @property
    def measured(self) -> bool:
        return not math.isnan(self.value)

    @property
    def missed(self) -> bool:
        return self.measured and not BOUNDS[self.kind][1](self.value, self.bound)

    @property
    def wanted(self) -> str:
        bound = f"{100 * self.bound:.3g}%" if self.form.endswith("%") else f"{self.bound:g}{self.unit}"
        return f"{BOUNDS[self.kind][0]} {bound}"

    @property
    def result(self) -> str:
        """A miss is bold, and has enough decimals to be told from its bound."""
        if not self.missed:
            return with_interval(self.value, self.form, self.unit)
        forms = (f".{decimals}{self.form[-1]}" for decimals in range(int(self.form[1:-1]), DIGITS))
        form = next((each for each in forms if show(self.value, each) != show(self.bound, each)), self.form)
        return f"**{with_interval(self.value, form, self.unit)}**"


def read_goals(evaluate: Callable[[str], float]) -> dict[str, list[Goal]]:
    def goal(figure: str, **fields: str | float) -> Goal:
        (kind,) = fields.keys() & BOUNDS.keys()
        return Goal(value=evaluate(figure), kind=kind, bound=fields.pop(kind), **fields)

    tables = tomllib.loads(Path(__file__).with_name("goals.toml").read_text(encoding="utf-8"))
    return {name: [goal(**row) for row in rows] for name, rows in tables.items()}
