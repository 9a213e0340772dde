"""What a client means by a direction, a position, an id, a name or a box."""

from attentiond.commands import LookAt, SetLabel
from attentiond.config import MAX_REGIONS
from attentiond.errors import AttentiondError, suggest
from attentiond.geometry import Box, Direction
from attentiond.messages.intentions import Focus, Kind, Label
from attentiond.messages.memories import Person, Thing, WorkingMemory
from attentiond.motion.selection import describe
from attentiond.regions import Region
from attentiond.validation import quote

FILLS_BOX = 0.25
"""The overlap with a thing's own box at which a label means that thing, and not the place."""


def known(memory: WorkingMemory | None, target: int) -> Person | Thing:
    found = memory.find(target) if memory else None
    if found is None:
        raise AttentiondError(f"no person or object has the id {target}")
    return found


def resolve(command: LookAt, memory: WorkingMemory | None, regions: tuple[Region, ...], gaze: Direction) -> Focus:
    """An angle that the command leaves out stays as the gaze has it."""
    if command.position_m is not None:
        return Focus(Kind.COMMAND, Direction.of(command.position_m), None, "told to look there")
    if command.id is not None:
        target: Person | Thing | Region = known(memory, command.id)
    elif command.name is not None:
        target = _named(command.name, _nameable(memory) if memory else regions)
    else:
        azimuth_deg = gaze.azimuth_deg if command.azimuth_deg is None else command.azimuth_deg
        elevation_deg = gaze.elevation_deg if command.elevation_deg is None else command.elevation_deg
        return Focus(Kind.COMMAND, Direction(azimuth_deg, elevation_deg), None, "told to look there")
    if not isinstance(target, Region):
        return Focus(Kind.COMMAND, target.course.direction, target.id, f"told to look at {describe(target)}")
    if memory is None and target.box:
        raise AttentiondError(f"{target.name!r} is a box in the picture, and no picture has come yet")
    return Focus(Kind.COMMAND, target.center(memory.view if memory else None), None, f"told to look at {target.name}")


def label(command: SetLabel, memory: WorkingMemory | None, regions: tuple[Region, ...]) -> Label:
    """`regions` are the config's, whose names cannot be given to anything else."""
    if memory is None:
        raise AttentiondError("no picture has come yet")
    name = command.name
    if name.casefold() in (region.name.casefold() for region in regions):
        raise AttentiondError(f"{quote(name)} already names a region of the config")
    if len({one.name.casefold() for one in _nameable(memory) if one.name} | {name.casefold()}) > 2 * MAX_REGIONS:
        raise AttentiondError(f"no more than {2 * MAX_REGIONS} things and places can have names")
    if command.box is None:
        return Label(name, known(memory, command.id or 0).id)
    view, box = memory.view, Box(*command.box)
    if not view.shows(box.center):
        raise AttentiondError(f"the centre of the box is outside the {view.width}x{view.height} picture")
    boxes = [(view.box_of(thing.course.direction, thing.size_deg), thing.id) for thing in memory.things]
    boxes += [(person.box, person.id) for person in memory.people]
    overlap, target = max(((box.iou(own), target) for own, target in boxes if own), default=(0.0, 0))
    if overlap > FILLS_BOX:
        return Label(name, target)
    center, (across_deg, down_deg) = view.direction_of(*box.center), view.size_deg(box)
    low, high = (center.moved(side * min(across_deg, 90) / 2, side * down_deg / 2) for side in (-1, 1))
    azimuths, elevations = zip(low, high, strict=True)
    return Label(name, Region(name=name, azimuth_deg=azimuths, elevation_deg=elevations))


def _nameable(memory: WorkingMemory) -> tuple[Region | Person | Thing, ...]:
    """Regions come first, because the things inside one go by its name too."""
    return (*memory.regions, *memory.people, *memory.things)


def _named(name: str, nameable: tuple[Region | Person | Thing, ...]) -> Region | Person | Thing:
    for one in nameable:
        if one.name and one.name.casefold() == name.casefold():
            return one
    names = {one.name for one in nameable if one.name}
    advice = suggest(name, names) if names else "no region or label has given any name"
    raise AttentiondError(f"nothing is named {quote(name)}: {advice}")
