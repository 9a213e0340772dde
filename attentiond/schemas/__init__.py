"""The types of what the daemon publishes. docs/protocol.md and the schemas in recordings are made from them.

The daemon itself builds plain maps, which costs less. The tests hold those maps to these types.
"""

from attentiond.schemas import attending, learning, social
from attentiond.schemas.shapes import Message

TOPIC_TYPES: dict[str, type[Message]] = {
    "fixation": attending.Fixation,
    "gaze": attending.Gaze,
    "people": social.People,
    "presence": social.Presence,
    "objects": attending.Objects,
    "sound": attending.Sound,
    "utterance": social.Utterance,
    "turn": social.Turn,
    "joint_attention": social.JointAttention,
    "emissions": learning.Emissions,
    "attempt": learning.Attempt,
    "lesson": learning.Lesson,
    "surprise": attending.Surprise,
    "search": attending.Search,
    "directing": social.Directing,
    "synchrony": social.Synchrony,
    "health": attending.Health,
}
