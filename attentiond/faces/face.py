"""What is known about one face in one picture."""

import math
from dataclasses import dataclass

from attentiond.geometry import Box

EYE_CONTACT_YAW_DEG, EYE_CONTACT_PITCH_DEG = 9.0, 14.0
"""People take a gaze within about 5° for eye contact. The rest allows for our error, which is larger in pitch."""
EYE_CONTACT_MAX_SIGMA_DEG = 10.0


@dataclass(frozen=True, slots=True)
class Face:
    """Angles are 0 along the line from the face to the camera, and positive toward image right and up.

    A value that cannot be measured is None.
    """

    box: Box
    """In the picture's pixels, centred on the face. Its size does not change as the head turns."""
    confidence: float
    head_yaw_deg: float | None = None
    head_pitch_deg: float | None = None
    head_sigma_deg: float | None = None
    gaze_yaw_deg: float | None = None
    """Head and eyes together. Where the irises cannot be seen it is inferred from the head, with a wider sigma."""
    gaze_pitch_deg: float | None = None
    gaze_sigma_deg: float | None = None
    metres_per_px: float | None = None
    """The scale at the face, taking it for an average adult's: its depth is this times the focal length in pixels."""
    mouth: float | None = None
    """How far the lips are parted, in widths of the face, plus a constant that differs from person to person."""

    @property
    def eye_contact(self) -> bool | None:
        """Whether the person looks at the camera. With the eyes unseen, only a head turned well away settles it."""
        if self.gaze_yaw_deg is None or self.gaze_pitch_deg is None or self.gaze_sigma_deg is None:
            return None
        if self.gaze_sigma_deg <= EYE_CONTACT_MAX_SIGMA_DEG:
            return math.hypot(self.gaze_yaw_deg / EYE_CONTACT_YAW_DEG, self.gaze_pitch_deg / EYE_CONTACT_PITCH_DEG) < 1
        return False if math.hypot(self.gaze_yaw_deg, self.gaze_pitch_deg) > 2 * self.gaze_sigma_deg else None
