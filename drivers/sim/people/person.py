"""A living person. A script starts their actions; each runs by itself and returns the seconds that it will take."""

import math

import numpy as np

from attentiond.arrays import Array
from attentiond.devices import Clock
from attentiond.geometry import Direction, clamp, facing, wrap_deg
from drivers.sim.people.appearance import Appearance
from drivers.sim.people.figure import Figure
from drivers.sim.people.movement import Glide, Walk
from drivers.sim.people.posture import EYES_M, FACE_CENTER_M, LEFT, RIGHT, UP, Posture, Reach, Skeleton, unit
from drivers.sim.things import Thing

ROBOT_M = np.zeros(3)
EYE_HEIGHT_SHARE = 0.93
MAX_NECK_YAW_DEG = 80.0
MAX_EYE_YAW_DEG, MAX_EYE_PITCH_DEG = 40.0, 30.0
SACCADE_S, HEAD_TURN_S, BODY_TURN_S, ARM_S = 0.08, 0.45, 0.7, 0.7
SWAY_M = 0.005
SWAY_DEG = 1.0
SWAY_HZ = (0.12, 0.35)
BLINK_S = 0.2
BLINK_PERIODS_S = (2.5, 5.5)
SYLLABLE_HZ = 4.0
SHOWN_AT_M = np.array((0.3, 0.36, 1.22))
"""The wrist of a hand that shows something: ahead of the body and to one side, clear of the face."""
PALM_M = 0.07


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
        self._speech_t = 0.0, 0.0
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
        t = self._clock()
        posture = self.posture(t)
        skeleton = Skeleton(self.appearance, posture)
        gaze, goal = (
            Direction.of(skeleton.head_axes @ posture.eyes.vector()),
            self._toward(target_m, posture.position_m),
        )

        def closing(now: Direction, share: float, duration_s: float) -> tuple[Glide, Glide]:
            # Measured from the body, so that the head never goes round by the back.
            yaw_deg = wrap_deg(now[0] - posture.body_yaw_deg) - wrap_deg(goal[0] - posture.body_yaw_deg)
            yaw, pitch = (Glide(off, off * (1 - share), t, duration_s) for off in (yaw_deg, now[1] - goal[1]))
            return yaw, pitch

        self._target_m = target_m
        self._head_offsets = closing(posture.head, head_share, HEAD_TURN_S)
        self._gaze_offsets = closing(gaze, 1.0, SACCADE_S)
        return HEAD_TURN_S

    def point_at(self, target_m: Array) -> float:
        """Point with the nearer arm, straight from the shoulder. Lower any raised arm first."""
        skeleton = self._skeleton(self._clock())
        to_left = (target_m - skeleton.neck_m) @ skeleton.body_axes[:, 1] > 0
        return self._raise(Reach(LEFT if to_left else RIGHT, target_m, points=True))

    def carry(self, thing: Thing, side: int = RIGHT) -> None:
        """From now on the thing goes where this hand goes."""

        def in_hand(t: float) -> Array:
            _, elbow, wrist = self._skeleton(t).arm(side)
            raised = self._raised.at(t) if self._reach and self._reach.side == side else 0.0
            position_m: Array = wrist + unit(wrist - elbow) * PALM_M + UP * raised * thing.size_m / 2
            return position_m

        thing.path = in_hand

    def hold_up(self, side: int = RIGHT) -> float:
        """Show what this hand carries."""
        return self._raise(Reach(side, self._skeleton(self._clock()).on_body(SHOWN_AT_M, side), points=False))

    def lower_arm(self) -> float:
        self._raised = self._raised.toward(0.0, self._clock(), ARM_S)
        return ARM_S

    def speak(self, duration_s: float) -> float:
        """Move the mouth as in speech."""
        self._speech_t = self._clock(), self._clock() + duration_s
        return duration_s

    def center_m(self, t: float) -> Array:
        """The centre of the face."""
        return self._skeleton(t).on_head(FACE_CENTER_M)

    def eyes_m(self, t: float) -> Array:
        return self._skeleton(t).on_head(EYES_M)

    def posture(self, t: float) -> Posture:
        sway_x, sway_y, sway_yaw, sway_pitch = np.sin(2 * np.pi * self._sway_hz * t + self._sway_phases).tolist()
        position_m, step_m = self._walk.at(t)
        position_m = position_m + np.array((SWAY_M * sway_x, SWAY_M * sway_y, 0.0))
        body_yaw_deg, goal = self._body_yaw.at(t), self._toward(self._target_m, position_m)
        head, gaze = (goal.moved(yaw.at(t), pitch.at(t)) for yaw, pitch in (self._head_offsets, self._gaze_offsets))
        neck_deg = clamp(wrap_deg(head.azimuth_deg - body_yaw_deg), -MAX_NECK_YAW_DEG, MAX_NECK_YAW_DEG)
        head = Direction(body_yaw_deg + neck_deg, head.elevation_deg).moved(SWAY_DEG * sway_yaw, SWAY_DEG * sway_pitch)
        since_blink_s = (t + self._blink_phase * self._blink_period_s) % self._blink_period_s
        speech_start_t, speech_end_t = self._speech_t
        return Posture(
            position_m,
            body_yaw_deg,
            head,
            eyes=_eyes_in_head(gaze, head),
            blink=math.sin(math.pi * since_blink_s / BLINK_S) if since_blink_s < BLINK_S else 0.0,
            mouth=_syllables(t - speech_start_t) if speech_start_t < t < speech_end_t else 0.0,
            step_m=step_m,
            reach=self._reach._replace(raised=self._raised.at(t)) if self._reach else None,
        )

    def _skeleton(self, t: float) -> Skeleton:
        return Skeleton(self.appearance, self.posture(t))

    def _toward(self, target_m: Array, position_m: Array) -> Direction:
        return Direction.of((target_m - position_m - UP * EYE_HEIGHT_SHARE * self.appearance.height_m).tolist())

    def _raise(self, reach: Reach) -> float:
        self._reach, self._raised = reach, Glide(0.0, 1.0, self._clock(), ARM_S)
        return ARM_S


def _eyes_in_head(gaze: Direction, head: Direction) -> Direction:
    yaw_deg, pitch_deg = Direction.of((gaze.vector() @ facing(*head)).tolist())
    return Direction(
        clamp(yaw_deg, -MAX_EYE_YAW_DEG, MAX_EYE_YAW_DEG), clamp(pitch_deg, -MAX_EYE_PITCH_DEG, MAX_EYE_PITCH_DEG)
    )


def _syllables(elapsed_s: float) -> float:
    """The mouth's opening, wider for some syllables than for others."""
    stress = 0.65 + 0.35 * math.sin(2 * math.pi * elapsed_s * SYLLABLE_HZ / math.e)
    return stress * math.sin(math.pi * elapsed_s * SYLLABLE_HZ) ** 2
