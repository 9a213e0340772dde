"""A living person. A script starts their actions; each runs by itself and returns the seconds that it will take."""

import math
from collections.abc import Callable

import numpy as np

from attentiond.arrays import Array
from attentiond.devices import Clock
from attentiond.geometry import Direction, clamp, facing, wrap_deg
from drivers.sim.people.appearance import Appearance
from drivers.sim.people.figure import Figure
from drivers.sim.people.movement import Glide, Walk
from drivers.sim.people.posture import EYES_M, FACE_CENTER_M, LEFT, RIGHT, UP, Posture, Reach, Skeleton
from drivers.sim.things import Thing

ROBOT_M = np.zeros(3)
EYE_HEIGHT_SHARE = 0.93
MAX_NECK_YAW_DEG = 80.0
MAX_EYE_YAW_DEG, MAX_EYE_PITCH_DEG = 40.0, 30.0
EASY_EYE_YAW_DEG, EASY_EYE_PITCH_DEG = 35.0, 24.0
"""Rather than hold their eyes further round than this, people turn the head more."""
SACCADE_S, HEAD_TURN_S, BODY_TURN_S, ARM_S = 0.08, 0.45, 0.7, 0.7
SWAY_M = 0.005
SWAY_DEG = 1.0
SWAY_HZ = (0.12, 0.35)
BLINK_S = 0.2
BLINK_PERIODS_S = (2.5, 5.5)
SYLLABLE_HZ = 4.0
SHOWN_AHEAD_M, SHOWN_HEIGHT_M = 0.2, 1.33
SHOWN_ASIDE_DEG, MIN_SHOWN_ASIDE_M = 11.0, 0.28
"""A thing is shown clear of the face as the robot sees it, which from across the room takes the whole arm."""
BEHIND_BACK_M = np.array((-0.24, 0.07, 0.95))
PALM_M, HALF_HAND_THICKNESS_M = 0.08, 0.012


class Person:
    """They start out facing the robot and looking at it."""

    def __init__(self, appearance: Appearance, position_m: Array, rng: np.random.Generator, clock: Clock) -> None:
        self.appearance = appearance
        self.figure = Figure(appearance)
        self._clock = clock
        self._walk = Walk(position_m, position_m, 0.0)
        toward_robot_deg = Direction.of(-position_m).azimuth_deg
        self._body_yaw = Glide(toward_robot_deg, toward_robot_deg)
        # The head and the eyes are kept as offsets from the target's direction, so that they hold it during a walk.
        self._target_m: Array = ROBOT_M
        self._head_offsets = self._gaze_offsets = Glide(0.0, 0.0), Glide(0.0, 0.0)
        self._reach: Reach | None = None
        self._raised = Glide(0.0, 0.0)
        self._mouth: Callable[[float], float] = lambda t: 0.0
        self._sway_hz, self._sway_phases = rng.uniform(*SWAY_HZ, 4), rng.uniform(0, 2 * np.pi, 4)
        self._blink_period_s, self._blink_phase = rng.uniform(*BLINK_PERIODS_S), rng.uniform()

    def walk_to(self, position_m: Array, speed_m_s: float = 1.0) -> float:
        """Walk straight there, without turning the body."""
        t = self._clock()
        self._walk = Walk(self._walk.at(t)[0], position_m, t, speed_m_s)
        return self._walk.duration_s

    def turn_to(self, yaw_deg: float) -> float:
        t = self._clock()
        now_deg = self._body_yaw.at(t)
        self._body_yaw = self._body_yaw.toward(now_deg + wrap_deg(yaw_deg - now_deg), t, BODY_TURN_S)
        return BODY_TURN_S

    def look_at(self, target_m: Array, head_share: float = 1.0) -> float:
        """The eyes jump to a point, and the head follows for its share of the way."""
        yaw_deg, pitch_deg = self._offset(self.posture(self._clock()).head, target_m)
        return self._aim(target_m, Direction(yaw_deg * (1 - head_share), pitch_deg * (1 - head_share)))

    def shift_gaze(self, target_m: Array, head_share: float) -> float:
        """As `look_at`, but the gaze reaches even a point that is close by or far round, with the head's help."""
        yaw_deg, pitch_deg = self._offset(self.posture(self._clock()).head, target_m)
        yaw_deg = clamp(yaw_deg * (1 - head_share), -EASY_EYE_YAW_DEG, EASY_EYE_YAW_DEG)
        pitch_deg = clamp(pitch_deg * (1 - head_share), -EASY_EYE_PITCH_DEG, EASY_EYE_PITCH_DEG)
        return self.look_askance(target_m, Direction(yaw_deg, pitch_deg))

    def look_askance(self, target_m: Array, head_offset: Direction) -> float:
        """Look at a point, with the head turned this far from it."""
        skeleton = self._skeleton(self._clock())
        position_m = skeleton.posture.position_m
        # Gaze is reckoned from the body's axis, but the eyes ride ahead of it on the turned head.
        eyes_m = skeleton.neck_m + facing(*self._toward(target_m, position_m).moved(*head_offset)) @ EYES_M
        parallax_m = eyes_m - position_m - UP * EYE_HEIGHT_SHARE * self.appearance.height_m
        return self._aim(target_m - parallax_m, head_offset)

    def point_at(self, target_m: Array) -> float:
        """Point with the nearer arm, straight from the shoulder. Lower any raised arm first."""
        skeleton = self._skeleton(self._clock())
        to_left = (target_m - skeleton.neck_m) @ skeleton.body_axes[:, 1] > 0
        return self._raise(Reach(LEFT if to_left else RIGHT, target_m, points=True))

    def carry(self, thing: Thing, side: int = RIGHT) -> None:
        """From now on the thing goes where this hand goes."""

        def in_hand(t: float) -> Array:
            skeleton = self._skeleton(t)
            raised = self._raised.at(t) if self._reach and self._reach.side == side else 0.0
            palm_m = skeleton.arm(side)[2] + skeleton.fingerward(side) * PALM_M
            position_m: Array = palm_m + UP * raised * (thing.size_m / 2 + HALF_HAND_THICKNESS_M)
            return position_m

        thing.path = in_hand

    def hold_up(self, side: int = RIGHT) -> float:
        """Show the robot what this hand carries."""
        skeleton = self._skeleton(self._clock())
        aside_m = max(math.hypot(*skeleton.neck_m) * math.tan(math.radians(SHOWN_ASIDE_DEG)), MIN_SHOWN_ASIDE_M)
        offset_m = SHOWN_AHEAD_M, side * aside_m, SHOWN_HEIGHT_M * skeleton.scale
        wrist_m = skeleton.posture.position_m + facing(skeleton.posture.body_yaw_deg, 0) @ offset_m
        return self._raise(Reach(side, wrist_m, points=False))

    def hide_hand(self, side: int = RIGHT) -> float:
        """Put a hanging hand, and what it carries, behind the back."""
        return self._raise(Reach(side, self._skeleton(self._clock()).on_body(BEHIND_BACK_M, side), points=False))

    def lower_arm(self) -> float:
        self._raised = self._raised.toward(0.0, self._clock(), ARM_S)
        return ARM_S

    def speak(self, duration_s: float) -> float:
        """Move the mouth as in speech."""
        start_t = self._clock()
        self._mouth = lambda t: _syllables(t - start_t) if start_t < t < start_t + duration_s else 0.0
        return duration_s

    def mouth(self, times: Array, openings: Array) -> None:
        """Open the mouth this far, from 0 to 1, at these times."""
        self._mouth = lambda t: float(np.interp(t, times, openings, left=0.0, right=0.0))

    def center_m(self, t: float) -> Array:
        """The centre of the face."""
        return self._skeleton(t).on_head(FACE_CENTER_M)

    def eyes_m(self, t: float) -> Array:
        return self._skeleton(t).on_head(EYES_M)

    def gaze_error_deg(self, point_m: Array, t: float) -> float:
        """The angle between their line of sight and a point."""
        return _gaze(self.posture(t)).angle_to(Direction.of(point_m - self.eyes_m(t)))

    def posture(self, t: float) -> Posture:
        sway_x, sway_y, sway_yaw, sway_pitch = np.sin(2 * np.pi * self._sway_hz * t + self._sway_phases).tolist()
        position_m, step_m = self._walk.at(t)
        position_m = position_m + np.array((SWAY_M * sway_x, SWAY_M * sway_y, 0.0))
        body_yaw_deg, goal = self._body_yaw.at(t), self._toward(self._target_m, position_m)
        head, gaze = (goal.moved(yaw.at(t), pitch.at(t)) for yaw, pitch in (self._head_offsets, self._gaze_offsets))
        neck_deg = clamp(wrap_deg(head.azimuth_deg - body_yaw_deg), -MAX_NECK_YAW_DEG, MAX_NECK_YAW_DEG)
        head = Direction(body_yaw_deg + neck_deg, head.elevation_deg).moved(SWAY_DEG * sway_yaw, SWAY_DEG * sway_pitch)
        since_blink_s = (t + self._blink_phase * self._blink_period_s) % self._blink_period_s
        return Posture(
            position_m,
            body_yaw_deg,
            head,
            eyes=_eyes_in_head(gaze, head),
            blink=math.sin(math.pi * since_blink_s / BLINK_S) if since_blink_s < BLINK_S else 0.0,
            mouth=self._mouth(t),
            step_m=step_m,
            reach=self._reach._replace(raised=self._raised.at(t)) if self._reach else None,
        )

    def _skeleton(self, t: float) -> Skeleton:
        return Skeleton(self.appearance, self.posture(t))

    def _toward(self, target_m: Array, position_m: Array) -> Direction:
        return Direction.of((target_m - position_m - UP * EYE_HEIGHT_SHARE * self.appearance.height_m).tolist())

    def _offset(self, direction: Direction, target_m: Array) -> Direction:
        """How far a direction is from a point. Measured from the body, so that no head goes round by the back."""
        posture = self.posture(self._clock())
        goal, body_deg = self._toward(target_m, posture.position_m), posture.body_yaw_deg
        yaw_deg = wrap_deg(direction.azimuth_deg - body_deg) - wrap_deg(goal.azimuth_deg - body_deg)
        return Direction(yaw_deg, direction.elevation_deg - goal.elevation_deg)

    def _aim(self, target_m: Array, head_offset: Direction) -> float:
        t = self._clock()
        posture = self.posture(t)

        def closing(now: Direction, end: Direction, duration_s: float) -> tuple[Glide, Glide]:
            yaw_deg, pitch_deg = self._offset(now, target_m)
            return Glide(yaw_deg, end.azimuth_deg, t, duration_s), Glide(pitch_deg, end.elevation_deg, t, duration_s)

        self._head_offsets = closing(posture.head, head_offset, HEAD_TURN_S)
        self._gaze_offsets = closing(_gaze(posture), Direction(0.0, 0.0), SACCADE_S)
        self._target_m = target_m
        return HEAD_TURN_S

    def _raise(self, reach: Reach) -> float:
        self._reach, self._raised = reach, Glide(0.0, 1.0, self._clock(), ARM_S)
        return ARM_S


def _gaze(posture: Posture) -> Direction:
    return Direction.of(facing(*posture.head) @ posture.eyes.vector())


def _eyes_in_head(gaze: Direction, head: Direction) -> Direction:
    yaw_deg, pitch_deg = Direction.of((gaze.vector() @ facing(*head)).tolist())
    return Direction(
        clamp(yaw_deg, -MAX_EYE_YAW_DEG, MAX_EYE_YAW_DEG), clamp(pitch_deg, -MAX_EYE_PITCH_DEG, MAX_EYE_PITCH_DEG)
    )


def _syllables(elapsed_s: float) -> float:
    """The mouth's opening, wider for some syllables than for others."""
    stress = 0.65 + 0.35 * math.sin(2 * math.pi * elapsed_s * SYLLABLE_HZ / math.e)
    return stress * math.sin(math.pi * elapsed_s * SYLLABLE_HZ) ** 2
