"""The reference, the types and what the daemon publishes must agree."""

from pathlib import Path

import pytest
from pydantic import ValidationError

from actors.health import HealthMonitor
from attentiond.commands import COMMANDS
from attentiond.learning.gaze_policy import GazePolicy, Pick, Plan, Way
from attentiond.protocol import TOPICS
from attentiond.recordings.writer import KINDS
from attentiond.schemas import TOPIC_TYPES
from attentiond.schemas.reference import with_reference
from attentiond.schemas.shapes import schema_of
from drivers.sim.scenarios.noises import say
from drivers.sim.sound.synthesis import LOUD
from tests.conformance import conforming
from tests.hearing.test_turning import play
from tests.room import Room

PAGE = Path(__file__).parents[2] / "docs" / "protocol.md"


def fields_in(schema):
    for field in schema["properties"].values():
        yield field
        if "title" in (inner := field.get("items", field)):
            yield from fields_in(inner)


def test_the_reference_is_up_to_date():
    assert TOPIC_TYPES.keys() == set(TOPICS)
    page = PAGE.read_text(encoding="utf-8")
    assert page == with_reference(page), "run: python -m attentiond.schemas.reference docs/protocol.md"


def test_every_field_of_every_topic_and_command_has_a_meaning():
    for name, kind in (*TOPIC_TYPES.items(), *COMMANDS.items()):
        assert kind.__doc__, name
        assert all(field["description"] for field in fields_in(schema_of(kind))), f"{name} needs a docstring a field"


def test_every_schema_keeps_to_what_foxgloves_parser_takes():
    for kind in (*TOPIC_TYPES.values(), *KINDS):
        for field in fields_in(schema_of(kind)):
            inner = field["items"] if field["type"] == "array" else field
            assert inner["type"] in ("boolean", "string", "number", "integer", "object")
            assert not inner.keys() & {"$ref", "anyOf", "oneOf"}
            assert ("properties" in inner) == (inner["type"] == "object")


def test_a_map_with_a_field_too_many_too_few_or_of_another_type_does_not_conform():
    right = {"t": 0, "seq": 0, "id": 1, "event": "left"}
    conforming("presence", right)
    for wrong in (right | {"age_s": 1}, {"t": 0, "seq": 0, "id": 1}, right | {"id": None}, right | {"event": "went"}):
        with pytest.raises(ValidationError):
            conforming("presence", wrong)


def test_one_visit_brings_out_every_topic_and_each_message_fits_its_type(tmp_path):
    """The room checks each message."""
    GazePolicy.untrained().taught(Plan(Way.FOLLOW, Pick.CLOSE), 1.0).save(policy := tmp_path / "policy.json")
    room = Room("social.initiative=0", f"learning.gaze_following={policy}", "learning.take_rewards=true", audible=True)
    visitor, blue = room.person(0, 2.0), room.thing("blue", 24, -10, 1.5)
    room.run(1.8)
    visitor.shift_gaze(blue.center_m(0), head_share=0.5)
    assert room.run_until(lambda: room.said("attempt"), 4)
    room.send("reward", size="large")
    visitor.point_at(blue.center_m(0))
    say(room.world, visitor)
    room.run(2)
    room.send("direct_attention", azimuth_deg=-20)
    room.send("search", color="blue")
    play(room, LOUD["glass"], -70, 92)
    room.run(0.3)
    room._hear(HealthMonitor({}, {}, hearing=False).health(room.now, False, ["a fault"]))
    assert {topic for topic, _ in room.messages} == set(TOPICS)
    assert any(person["pointing_at"] for frame in room.said("people") for person in frame["people"])
