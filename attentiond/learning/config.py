"""The `[learning]` table of the config."""

from pathlib import Path
from typing import Self

from pydantic import StrictBool, model_validator

from attentiond.validation import Table


class LearningConfig(Table):
    gaze_following: Path | None = None
    """A policy, to take the place of the built-in way of following a gaze."""
    take_rewards: StrictBool = False
    """Whether that policy explores, learns from `reward` commands and is saved."""
    transitions: Path | None = None

    @model_validator(mode="after")
    def _somewhere_to_save(self) -> Self:
        if self.take_rewards and self.gaze_following is None:
            raise ValueError("take_rewards needs gaze_following, the file in which to keep what is learned")
        return self
