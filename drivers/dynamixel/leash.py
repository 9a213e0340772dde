"""The last check on an axis's goals: finite, within the limits, never a jump, and never far ahead of the servo."""

import math

from attentiond.geometry import clamp
from attentiond.motion.controller import PERIOD_S

LEAD_DEG, LEAD_S = 5.0, 0.15
"""A goal leads the servo by at most this angle, plus what the servo covers in this time. Its force grows with the
lead, so one that cannot move never pushes with more than about half its strength."""
STUCK_DEG, STUCK_S = 4.0, 0.25
"""An axis that stays this far from its goal for this long, and gets no nearer, is blocked."""
PROGRESS_DEG = 0.5
GIVES_WAY_S = 1.2
"""Then it tries again, since nothing else shows that the way is free."""
BLOCK_SHOWN_S = GIVES_WAY_S + 0.6
"""By then an axis that is still blocked has found so again."""


class Leash:
    """Has no clock and no device."""

    def __init__(self, limits_deg: tuple[float, float], max_speed_deg_s: float) -> None:
        self.limits_deg = limits_deg
        self._step_deg = max_speed_deg_s * PERIOD_S + 1e-6
        self._progress_deg = min(PROGRESS_DEG, max_speed_deg_s * STUCK_S / 4)
        self._blocked_t, self._wall_deg, self._wall_side = -math.inf, 0.0, 0.0
        self.restart(0.0, 0.0)

    def restart(self, position_deg: float, now: float) -> None:
        self.goal_deg = self.position_deg = self._mark_deg = position_deg
        self._seen_t = self._mark_t = now
        self._speed_deg_s = 0.0

    def observe(self, position_deg: float, now: float) -> None:
        self._speed_deg_s = (position_deg - self.position_deg) / max(now - self._seen_t, PERIOD_S)
        self.position_deg, self._seen_t = position_deg, now
        lead_deg = self.goal_deg - position_deg
        if (
            abs(lead_deg) < STUCK_DEG
            or (position_deg - self._mark_deg) * math.copysign(1, lead_deg) > self._progress_deg
        ):
            self._mark_deg, self._mark_t = position_deg, now
        if (position_deg - self._wall_deg) * self._wall_side > STUCK_DEG:
            self._blocked_t = -math.inf

    @property
    def stuck(self) -> bool:
        return self._seen_t - self._mark_t > STUCK_S

    @property
    def blocked(self) -> bool:
        return self._seen_t - self._blocked_t < BLOCK_SHOWN_S

    def give_way(self) -> None:
        """Stop pushing. For a while the axis may only move away from what is in its way."""
        self._wall_deg, self._wall_side = self.position_deg, math.copysign(1, self.goal_deg - self.position_deg)
        self._blocked_t = self._seen_t
        self.restart(self.position_deg, self._seen_t)

    def restrain(self, wanted_deg: float) -> float:
        """The goal to send. One that is beyond a limit, because the head started there, can only return."""
        goal_deg, (low_deg, high_deg) = self.goal_deg, self.limits_deg
        behind_deg, ahead_deg = sorted((0.0, LEAD_S * self._speed_deg_s))
        wanted_deg = wanted_deg if math.isfinite(wanted_deg) else goal_deg
        wanted_deg = clamp(
            wanted_deg, self.position_deg + behind_deg - LEAD_DEG, self.position_deg + ahead_deg + LEAD_DEG
        )
        if self._seen_t - self._blocked_t < GIVES_WAY_S:
            wanted_deg = min(wanted_deg, self._wall_deg) if self._wall_side > 0 else max(wanted_deg, self._wall_deg)
        wanted_deg = clamp(wanted_deg, min(low_deg, goal_deg), max(high_deg, goal_deg))
        self.goal_deg = clamp(wanted_deg, goal_deg - self._step_deg, goal_deg + self._step_deg)
        return self.goal_deg
