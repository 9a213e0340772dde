"""How much perception does, and the order in which it gives work up on a machine that cannot keep pace."""

from dataclasses import dataclass, replace
from itertools import accumulate


@dataclass(frozen=True, slots=True)
class Effort:
    """Rates in a moving scene. Every frame that is taken is watched for motion.

    The defaults keep the floors of 15, 10 and 5 Hz, with a little to spare for a frame that is lost or blurred.
    """

    faces_hz: float = 15.25
    """Of the partner's. All the rest is done on the same frames."""
    saliency_hz: float = 10.2
    body_hz: float = 5.0
    others_bodies_hz: float = 2.0
    """Shared by everybody else who faces the robot, in turns."""
    far_search_hz: float = 4.0
    """Of tiles, at most. The whole frame is searched twice a second whatever is shed."""
    shed: tuple[str, ...] = ()
    """What has been given up, in words."""


_STEPS = (
    ("far faces and others' bodies", {"far_search_hz": 1.0, "others_bodies_hz": 0.5}),
    ("saliency", {"saliency_hz": 4.0}),
    ("the partner's body", {"body_hz": 2.5}),
    ("faces", {"faces_hz": 7.5}),
    ("half of all that is left", {"faces_hz": 4.0, "saliency_hz": 2.0, "body_hz": 1.0, "far_search_hz": 0.5}),
)
FULL = Effort()
EFFORTS = tuple(
    accumulate(_STEPS, lambda effort, step: replace(effort, shed=(*effort.shed, step[0]), **step[1]), initial=FULL)
)
"""From the full effort to the least."""
