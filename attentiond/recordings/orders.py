"""Commands into a recording, and out of it into a rerun, where people and things have other ids."""

import json

from attentiond.commands import COMMANDS, Command
from attentiond.errors import AttentiondError
from attentiond.geometry import Direction
from attentiond.messages.memories import Person, Thing, WorkingMemory
from attentiond.recordings.channels import Meant, Order
from attentiond.stamps import Stamped
from attentiond.validation import quote, validate

ID_FIELDS = ("id", "person")
SAME_PLACE_DEG = 5.0
_NAMES = {kind: name for name, kind in COMMANDS.items()}


def order_of(command: Command, memory: WorkingMemory | None) -> Order:
    fields = command.model_dump(mode="json", exclude_unset=True, exclude={"t_unix"})
    meant = [
        Meant(field=field, kind="person" if isinstance(it, Person) else "object", **it.course.direction._asdict())
        for field in ID_FIELDS
        if memory and (it := memory.find(fields.get(field)))
    ]
    age_s = -command.happened_t(0.0) if isinstance(command, Stamped) else 0.0
    return Order(command=_NAMES[type(command)], fields=json.dumps(fields), age_s=age_s, meant=meant)


def command_of(order: Order, memory: WorkingMemory | None) -> Command:
    """Raises AttentiondError if it cannot be given again."""
    if order.command not in COMMANDS:
        raise AttentiondError(f"this version has no command {quote(order.command)}")
    fields = dict(json.loads(order.fields))
    meant = {each.field: each for each in order.meant}
    for field in ID_FIELDS:
        if fields.get(field) is not None:
            if field not in meant:
                raise AttentiondError(f"the daemon knew no id {quote(fields[field])}")
            fields[field] = _id_of(meant[field], memory)
    command = validate(COMMANDS[order.command], fields, order.command)
    return command.aged(order.age_s) if isinstance(command, Stamped) else command


def _id_of(meant: Meant, memory: WorkingMemory | None) -> int:
    place = Direction(meant.azimuth_deg, meant.elevation_deg)
    known: tuple[Person | Thing, ...] = (memory.people if meant.kind == "person" else memory.things) if memory else ()
    off_deg, nearest = min(((place.angle_to(it.course.direction), it.id) for it in known), default=(180.0, 0))
    if off_deg > SAME_PLACE_DEG:
        raise AttentiondError(f"the rerun knows no {meant.kind} where the one that was meant stood")
    return nearest
