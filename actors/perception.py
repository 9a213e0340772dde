"""Perception's vision lane: frames in; motion, people and proto-objects out.

Every frame is watched for motion. All else is done together, on fifteen frames a second: code that has not run since
the last frame has left the processor's caches, so a little of everything on each frame costs far more.
"""

import math
from collections.abc import Iterator
from itertools import compress, count
from typing import TypeVar

import cv2
import numpy as np

from attentiond.arrays import Array, frozen
from attentiond.base import BaseHistory
from attentiond.bodies.body import Body, Hand
from attentiond.bodies.reader import BodyReader
from attentiond.cadence import Cadence
from attentiond.config import Config
from attentiond.conversation.speaker import may_be_speaking
from attentiond.devices import Frame
from attentiond.effort import FULL, Effort
from attentiond.faces.tracker import FaceTracker
from attentiond.geometry import Box, facing, rotation
from attentiond.memory.activity import is_foreseen
from attentiond.messages.control import Restarted
from attentiond.messages.intentions import AttentionalSet
from attentiond.messages.memories import Person, Thing, WorkingMemory
from attentiond.messages.movements import Fixation, HeadHistory
from attentiond.messages.percepts import Motion, Percept, PersonSighting, ProtoObject
from attentiond.messages.sounds import Voice
from attentiond.regions import Ignorable, ignored
from attentiond.seeing.body_plan import BodyPlan, TuckedArms
from attentiond.seeing.channels import feature_channels
from attentiond.seeing.covert import CovertTracking, worth_following
from attentiond.seeing.held import held_patch
from attentiond.seeing.lag import LagFinder
from attentiond.seeing.motion import MotionDetector
from attentiond.seeing.retina import Retina
from attentiond.seeing.saliency import proto_objects
from attentiond.seeing.sightings import sight
from attentiond.seeing.stirring import StirWatch
from attentiond.view import View

T = TypeVar("T")

UNSEEN_BODY = Body(None, None, (), None)
UNSURE_S = 0.08
"""The head's motion this long before or after a capture may show in it, or in the frame before."""
RINGS_S = 0.3
RAISED_FOR_S = 1.3
STILL_SALIENCY_PERIOD_S = 0.5
LONG_STILL_S, LONG_STILL_PERIOD_S = 3.0, 1.0
DESERTED_S = 0.19
"""With nobody there and nothing moving, memory takes stock only this often."""
SETTLES_S = 0.7
"""How long after the last change the scene counts as moving: long enough to forget a thing that has gone."""


class Perception:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._faces = FaceTracker(config.models.store)
        self._bodies, self._body_plan = BodyReader(config.models.store), BodyPlan()
        self._raised: list[Hand] = []
        self._raised_t = 0.0
        self._stir, self._arms = StirWatch(), TuckedArms()
        self._motion = MotionDetector()
        self._covert = CovertTracking()
        self._set = AttentionalSet.of(config.weights, config.valences)
        self._head = HeadHistory()
        self._base = BaseHistory()
        # The simulated room's camera has the config's latency by construction.
        real = config.camera_turns and config.head.driver != "simulated"
        self._lag = LagFinder(reads_servos=config.head.driver != "bus") if real else None
        self._memory: WorkingMemory | None = None
        self._pointers: tuple[Thing, ...] = ()
        self._voice: Voice | None = None
        self._target: int | None = None
        self._segmented: tuple[float, View] | None = None
        self._close_look, self._saliency = Cadence(), Cadence()
        self._effort = FULL
        self._moved: tuple[View, Array] | None = None
        self._posed: tuple[object, View] | None = None
        self._changed_t = 0.0

    def step(self, message: object, now: float) -> Iterator[object]:
        match message:
            case Frame() if self._set.asleep:
                yield Percept(message.t, self._view(message), (), (), None)
            case Frame():
                yield from self._see(message)
            case HeadHistory():
                self._head = message
            case BaseHistory():
                self._base = message
            case AttentionalSet():
                self._set, self._changed_t = message, now
            case WorkingMemory():
                self._memory, self._pointers = message, worth_following(message)
            case Voice():
                self._voice = message
            case Fixation():
                self._target = message.focus.target
            case Effort():
                self._effort = self._body_plan.effort = message
                self._faces.plan.tile_period_s = 1 / message.far_search_hz
            case Restarted():
                self._faces.numbers = count(message.first_number)

    def _see(self, frame: Frame) -> Iterator[object]:
        t, retina = frame.t, Retina.of(frame.image)
        if self._lag and _speed_deg_s(self._base, t) <= 1.0:
            yield from filter(None, [self._lag.watch(t, retina.small, self._mounted(frame), self._head)])
        view, turning_deg_s = self._view(frame), self._turning_deg_s(t)
        moving = self._heeded(self._motion.detect(t, retina.small, view, turning_deg_s), view)
        still = moving is not None and not turning_deg_s and not cv2.hasNonZero(moving)
        close = self._close_look.take(t, self._effort.faces_hz)
        # What may be a surprise must wait neither for the networks nor for the next close look.
        calm = still or moving is None or self._is_foreseen(moving, view)
        yield Motion(t, view, moving, can_wait=calm or not close)

        followed = self._covert.follow(t, retina, view, moving, self._pointers)
        moving = self._since_close_look(view, moving)
        if not close:
            yield Percept(
                t, view, (), followed, None, glimpse=not followed, can_wait=calm and not (followed or turning_deg_s)
            )
            return
        self._moved = None
        sighted = tuple(self._people(frame, view, retina, moving, resting=not turning_deg_s))
        patches = self._segment(t, retina, view, moving)
        empty = self._memory is not None and t - self._memory.t < DESERTED_S and not self._memory.people
        deserted = empty and still and self._changed_t < t and not sighted
        yield Percept(t, view, sighted, followed, patches, glimpse=deserted and patches is None)

    def _is_foreseen(self, moving: Array, view: View) -> bool:
        return self._memory is not None and is_foreseen(moving, view, self._memory.map.expected_motion)

    def _since_close_look(self, view: View, moving: Array | None) -> Array | None:
        """All that has moved since. A stream that repeats its frames may move only between the close looks."""
        if moving is not None and self._moved and self._moved[0] is view:
            moving = frozen(cv2.max(moving, self._moved[1]))
        self._moved = None if moving is None else (view, moving)
        return moving

    def _people(
        self, frame: Frame, view: View, retina: Retina, moving: Array | None, resting: bool
    ) -> Iterator[PersonSighting]:
        t = frame.t
        watched = self._memory.find(self._set.partner or self._target) if self._memory else None
        partner = watched.track if isinstance(watched, Person) else None
        stirring = np.zeros(retina.small.shape[:2], np.float32) if moving is None else moving
        lips = may_be_speaking(t, self._voice, self._memory.people) if self._voice and self._memory else ()
        faces = self._faces.update(t, retina.picture, view, stirring, partner, lips)
        faces = self._outside_regions("faces", faces, [tracked.face.box for tracked in faces], view)
        if not resting:
            self._stir = StirWatch()
        self._arms.watch(view, moving)
        chosen = self._body_plan.choose(t, view, faces, moving, partner)
        for tracked in faces:
            body = None
            if tracked.track == chosen:
                narrow = self._arms.are_tucked_in(t, tracked.track)
                body = self._bodies.read(frame.image, view, tracked.face, narrow) or UNSEEN_BODY
                self._arms.read(t, view, tracked, body)
                self._raised_t, self._raised = t, [hand for hand in body.hands if hand.raised]
            stirred = self._stir.stirred(t, frame.image, view, tracked.track, tracked.face.box) if resting else None
            yield sight(tracked, retina, view, stirred, body)

    def _view(self, frame: Frame) -> View:
        """The camera as it stood when the frame was captured, not as it stands now. At rest it is the same object."""
        head_deg = 0.0, 0.0
        if self._config.camera.mount == "head":
            head_deg = self._head.at(frame.t - (self._lag.lag_s if self._lag else 0.0)).angles_deg
        base = self._base.at(frame.t)
        pose = frame.image.shape, head_deg, base
        if self._posed is None or self._posed[0] != pose:
            self._posed = pose, self._mounted(frame).carried_by(facing(*head_deg)).on(base)
        return self._posed[1]

    def _mounted(self, frame: Frame) -> View:
        camera = self._config.camera
        view = camera.view(frame.image.shape[1], frame.image.shape[0])
        return view.carried_by(rotation(*camera.rpy_deg), np.array(camera.position_m))

    def _turning_deg_s(self, t: float) -> float:
        """The camera's speed around a capture, and more if the time of its pose is in doubt."""
        if self._lag:
            return _speed_deg_s(self._base, t) + self._lag.doubt * _speed_deg_s(self._head, t - self._lag.lag_s)
        return _speed_deg_s(self._base, t) + (_speed_deg_s(self._head, t) if self._config.camera_turns else 0.0)

    def _heeded(self, moving: Array | None, view: View) -> Array | None:
        if moving is None or not any("motion" in region.ignore for region in self._config.regions):
            return moving
        rows, columns = np.nonzero(moving)
        scale = view.width / moving.shape[1]
        hidden = ignored(self._config.regions, "motion", (columns + 0.5) * scale, (rows + 0.5) * scale, view)
        heeded = moving.copy()
        heeded[rows[hidden], columns[hidden]] = 0
        return frozen(heeded)

    def _outside_regions(self, what: Ignorable, found: list[T], boxes: list[Box], view: View) -> list[T]:
        if not self._config.regions:
            return found
        x, y = np.reshape([box.center for box in boxes], (-1, 2)).T
        return list(compress(found, ~ignored(self._config.regions, what, x, y, view)))

    def _segment(self, t: float, retina: Retina, view: View, moving: Array | None) -> tuple[ProtoObject, ...] | None:
        """The frame's proto-objects, if it is time for them and the frame is sharp enough."""
        last_t, last_view = self._segmented or (-math.inf, view)
        if moving is None or cv2.hasNonZero(moving) or view.turn_from(last_view) > 0.5:
            self._changed_t = t
        overdue = t - last_t >= (STILL_SALIENCY_PERIOD_S if t - self._changed_t < LONG_STILL_S else LONG_STILL_PERIOD_S)
        changing = t - self._changed_t < SETTLES_S and moving is not None
        if not ((changing and self._saliency.take(t, self._effort.saliency_hz)) or overdue):
            return None
        self._segmented = t, view
        channels = feature_channels(retina.small)
        found = proto_objects(channels, moving, view, self._set)
        for hand in self._raised if t - self._raised_t < RAISED_FOR_S else ():
            held = held_patch(channels, view, hand)
            if held and not any(patch.box.iou(held.box) > 0.3 for patch in found):
                found.append(held)
        return tuple(self._outside_regions("objects", found, [patch.box for patch in found], view))


def _speed_deg_s(carrier: HeadHistory | BaseHistory, t: float) -> float:
    # What has only just stopped still creeps and rings, by less than its encoders can tell.
    ringing_deg_s = min(carrier.top_speed_deg_s(t - RINGS_S, t), 1.0)
    return max(carrier.top_speed_deg_s(t - UNSURE_S, t + UNSURE_S), ringing_deg_s)
