"""Saves the gaze-following policy after each reward, from a thread, so that a slow disk never stalls the loop."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import structlog

from attentiond.errors import AttentiondError
from attentiond.learning.gaze_policy import GazePolicy
from attentiond.messages.lessons import Lesson

log = structlog.get_logger()


class Keeper:
    def __init__(self, path: Path) -> None:
        # A folder that cannot be written is better found now than after an hour of teaching.
        (GazePolicy.found_at(path) or GazePolicy.untrained()).save(path)
        self._path, self._writer = path, ThreadPoolExecutor(1, "keeper")
        self._fault: str | None = None

    def hear(self, message: object) -> None:
        if isinstance(message, Lesson):
            self._writer.submit(self._save, message)

    def faults(self) -> list[str]:
        return [self._fault] if self._fault else []

    def close(self) -> None:
        self._writer.shutdown()

    def _save(self, lesson: Lesson) -> None:
        try:
            lesson.policy.save(self._path)
        except AttentiondError as error:
            self._fault = f"what the robot has learned is not saved: {error}"
        else:
            self._fault = None
            log.info(f"learned from a reward of {lesson.reward:g}", t=round(lesson.t, 2), trials=lesson.policy.trials)
