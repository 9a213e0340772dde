"""The bus's defaults and limits, which the daemon and its clients share. Imports nothing heavy."""

PUBLISH_ADDRESS = "tcp://127.0.0.1:5870"
COMMAND_ADDRESS = "tcp://127.0.0.1:5871"
MAX_COMMAND_BYTES = 64 * 1024
MAX_FRAME_BYTES = 40 * 2**20
"""Of the one command that may be larger. A raw 4K picture has 25 MiB."""

TOPICS = (
    "fixation",
    "gaze",
    "people",
    "presence",
    "objects",
    "sound",
    "utterance",
    "turn",
    "joint_attention",
    "emissions",
    "attempt",
    "lesson",
    "surprise",
    "search",
    "directing",
    "synchrony",
    "health",
)
