"""The topics of a recording with no robot in it."""

from collections.abc import Iterator

from attentiond.messages.memories import Presence, WorkingMemory
from attentiond.observing.episodes import Episodes
from attentiond.observing.reader import CAMERA
from attentiond.topics import Fields, Topics


class ObserverTopics(Topics):
    """Adds `episode`, and leaves out what only makes sense toward a robot."""

    def __init__(self) -> None:
        super().__init__()
        self._episodes = Episodes()

    def of(self, message: object) -> Iterator[tuple[str, Fields]]:
        if isinstance(message, Presence) and message.event == "engaged":
            return
        for topic, fields in super().of(message):
            if topic == "people" and isinstance(message, WorkingMemory):
                for person, told in zip(message.people, fields["people"], strict=True):
                    gaze = person.attention.gaze if told["looking_at"] else None
                    told.update(engagement=None, engagement_level=None, gaze_since_t=gaze and round(gaze.since_t, 4))
                    if (target := person.attention.looking_at) and gaze and target.direction == CAMERA.direction:
                        told["looking_at"].update(azimuth_deg=None, elevation_deg=None)
                yield topic, fields
                yield from (("episode", episode) for episode in self._episodes.step(fields))
            elif topic == "utterance":
                referents = [one for one in fields["referents"] if one["azimuth_deg"] != CAMERA.direction.azimuth_deg]
                yield topic, fields | {"referents": referents}
            elif topic != "turn":
                yield topic, fields

    def end(self) -> Iterator[tuple[str, Fields]]:
        return (("episode", episode) for episode in self._episodes.end())
