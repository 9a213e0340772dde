"""What a client means by a direction, a position, an id or a name."""

from attentiond.commands import LookAt
from attentiond.errors import AttentiondError, suggest
from attentiond.geometry import Direction
from attentiond.messages.intentions import Focus, Kind
from attentiond.messages.memories import WorkingMemory
from attentiond.motion.selection import describe
from attentiond.regions import Region
from attentiond.validation import quote


def resolve(command: LookAt, memory: WorkingMemory | None, regions: tuple[Region, ...], gaze: Direction) -> Focus:
    """An angle that the command leaves out stays as the gaze has it."""
    if command.id is not None:
        target = memory.find(command.id) if memory else None
        if target is None:
            raise AttentiondError(f"look_at: no person or object has the id {command.id}")
        return Focus(Kind.COMMAND, target.course.direction, target.id, f"told to look at {describe(target)}")
    if command.name is not None:
        region = _region(command.name, regions)
        if memory is None and region.box:
            raise AttentiondError(f"look_at: {region.name!r} is a box in the picture, and no picture has come yet")
        return Focus(
            Kind.COMMAND, region.center(memory.view if memory else None), None, f"told to look at {region.name}"
        )
    if command.position_m is not None:
        direction = Direction.of(command.position_m)
    else:
        direction = Direction(
            gaze.azimuth_deg if command.azimuth_deg is None else command.azimuth_deg,
            gaze.elevation_deg if command.elevation_deg is None else command.elevation_deg,
        )
    return Focus(Kind.COMMAND, direction, None, "told to look there")


def _region(name: str, regions: tuple[Region, ...]) -> Region:
    for region in regions:
        if region.name.casefold() == name.casefold():
            return region
    advice = suggest(name, [region.name for region in regions]) if regions else "the config names no regions"
    raise AttentiondError(f"look_at: nothing is named {quote(name)}: {advice}")
