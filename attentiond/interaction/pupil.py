"""The learned gaze-following policy at work: it answers looks away, and takes the rewards for them."""

from random import Random

from attentiond.config import Config
from attentiond.errors import AttentiondError
from attentiond.interaction.following import Following
from attentiond.interaction.learned_following import LearnedFollowing
from attentiond.interaction.schema import Cue
from attentiond.learning.config import LearningConfig
from attentiond.learning.gaze_policy import REWARDS, GazePolicy
from attentiond.messages.lessons import Attempt, Lesson

REWARD_WITHIN_S = 30.0
"""A later one is more likely a mistake than an answer."""


class Pupil:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._policy = _policy_of(config.learning)
        self._attempts = 0
        self._unrewarded: dict[int, Attempt] = {}
        """A partner who looks down to give a reward draws another attempt, so the one before must still count."""

    def answer(self, cue: Cue) -> Following:
        if self._policy is None or cue.kind != "gaze" or cue.ray is None:
            return Following(cue, self._config)
        # The measurement's noise breaks the ties, so a replay of the same pictures chooses the same.
        random = Random(cue.ray.direction.tobytes())
        return LearnedFollowing(cue, self._config, self._policy.choose(random, self._config.learning.take_rewards))

    def attempted(self, act: LearnedFollowing, t: float, partner: int) -> Attempt:
        self._attempts += 1
        self._forget(t)
        attempt = self._unrewarded[self._attempts] = Attempt(t, self._attempts, partner, act.plan, act.offers)
        return attempt

    def reward(self, size: str, attempt_id: int | None, now: float) -> Lesson:
        if self._policy is None or not self._config.learning.take_rewards:
            raise AttentiondError("the robot is not learning: set learning.take_rewards and learning.gaze_following")
        self._forget(now)
        attempt = self._unrewarded.pop(self._attempts if attempt_id is None else attempt_id, None)
        if attempt is None:
            which = "no attempt" if attempt_id is None else f"no attempt {attempt_id}"
            raise AttentiondError(f"{which} waits for a reward: each takes one, within {REWARD_WITHIN_S:g} s")
        self._policy = self._policy.taught(attempt.plan, REWARDS[size], attempt.picks)
        return Lesson(now, attempt.id, REWARDS[size], self._policy)

    def _forget(self, now: float) -> None:
        self._unrewarded = {id_: one for id_, one in self._unrewarded.items() if now - one.t <= REWARD_WITHIN_S}


def _policy_of(config: LearningConfig) -> GazePolicy | None:
    if config.gaze_following is None:
        return None
    if config.take_rewards:
        return GazePolicy.found_at(config.gaze_following) or GazePolicy.untrained()
    return GazePolicy.load(config.gaze_following)
