"""Where somebody in profile looks.

A robot takes it that people turn away from itself, so that their eyes go further round than their heads. An observer's
camera is nobody's starting point: the eyes are ahead of the head in the direction of its last turn, whichever that was.
"""

import math
from dataclasses import replace

import numpy as np

from attentiond.arrays import Array
from attentiond.faces.face import EYE_CONTACT_MAX_SIGMA_DEG, Face
from attentiond.faces.gaze import from_head
from attentiond.faces.head_pose import Angles

TURN_DEG = 9.0
"""More than a head sways, or than its reading scatters."""
HOLD_S = 0.4
SETTLES_S = 0.25


class UnseenEyes:
    def __init__(self) -> None:
        self._held: Array | None = None
        self._seen: Array | None = None
        """The gaze, if it was read since the head last turned."""
        self._from = np.zeros(2)
        self._since_t = self._t = 0.0

    def filled_in(self, t: float, face: Face) -> Face:
        if face.head_yaw_deg is None or face.head_pitch_deg is None or face.head_sigma_deg is None:
            return face
        head = np.array((face.head_yaw_deg, face.head_pitch_deg))
        if self._held is None:
            self._held, self._from, self._since_t = head, head, t
        elif math.dist(head, self._held) > TURN_DEG:
            self._from = self._held if t - self._since_t > HOLD_S else self._from
            self._held, self._since_t, self._seen = head, t, None
        else:
            self._held = self._held + (head - self._held) * -math.expm1((self._t - t) / SETTLES_S)
        self._t = t
        if (face.gaze_sigma_deg or math.inf) <= EYE_CONTACT_MAX_SIGMA_DEG:
            gaze = np.array((face.gaze_yaw_deg, face.gaze_pitch_deg))
            self._seen = gaze if self._seen is None else (self._seen + gaze) / 2
            return face
        yaw_deg, pitch_deg = (head - self._from).tolist()
        turn = from_head(Angles(yaw_deg, pitch_deg, face.head_sigma_deg))
        yaw_deg, pitch_deg = (self._from + turn[:2] if self._seen is None else self._seen).tolist()
        return replace(face, gaze_yaw_deg=yaw_deg, gaze_pitch_deg=pitch_deg, gaze_sigma_deg=turn.sigma_deg)
