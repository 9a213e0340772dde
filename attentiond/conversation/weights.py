"""The weights of the addressee and turn models, which benchmarks/fit_conversation.py fits.

They come from the AMI Meeting Corpus (AMI Consortium, Carletta et al. 2005, CC BY 4.0).
"""

import json
from collections.abc import Iterable
from pathlib import Path

FILE = Path(__file__).with_name("weights.json")
WEIGHTS: dict[str, list[float]] = json.loads(FILE.read_text(encoding="utf-8"))


def dot(weights: Iterable[float], values: Iterable[float]) -> float:
    return sum(weight * value for weight, value in zip(weights, values, strict=True))
