"""Holds a published map to its type. Every test that uses the simulated room passes each message through here."""

import json

from attentiond.schemas import TOPIC_TYPES


def conforming(topic, fields):
    TOPIC_TYPES[topic].model_validate_json(json.dumps(fields))
    return topic, fields
