"""What a client means by a direction, a position, an id, a name or a box."""

from attentiond.commands import LookAt, SetLabel
from attentiond.errors import AttentiondError, suggest
from attentiond.geometry import BasePose, Box, Direction
from attentiond.messages.intentions import Focus, Kind, Label
from attentiond.messages.memories import Person, Thing, WorkingMemory
from attentiond.motion.selection import describe
from attentiond.regions import Region
from attentiond.validation import quote

MAX_LABELS = 64
FILLS_BOX = 0.25
"""The overlap with a thing's own box at which a label means that thing, and not the place."""


def known(memory: WorkingMemory | None, target: int, name: str | None = None) -> Person | Thing:
    found = memory.find(target) if memory else None
    if found is None:
        raise AttentiondError(f"{quote(name)} has left" if name else f"no person or object has the id {target}")
    return found


class Names:
    """The config's regions and clients' labels. A name can be used as soon as it is given."""

    def __init__(self, regions: tuple[Region, ...]) -> None:
        self._regions = {region.name.casefold(): Label(region.name, region) for region in regions}
        self._labels: dict[str, Label] = {}

    def resolve(self, command: LookAt, memory: WorkingMemory | None, gaze: Direction, base: BasePose) -> Focus:
        """An angle that the command leaves out stays as the gaze has it."""
        meant = command.id if command.name is None else self._named(command.name)
        if isinstance(meant, int):
            target = known(memory, meant, command.name)
            return Focus(Kind.COMMAND, target.course.direction, target.id, f"told to look at {describe(target)}")
        if meant is not None:
            if memory is None and meant.box:
                raise AttentiondError(f"{meant.name!r} is a box in the picture, and no picture has come yet")
            direction = meant.center(memory.view if memory else None)
            return Focus(Kind.COMMAND, direction, None, f"told to look at {meant.name}")
        gaze = base.from_room(gaze)
        azimuth_deg = gaze.azimuth_deg if command.azimuth_deg is None else command.azimuth_deg
        elevation_deg = gaze.elevation_deg if command.elevation_deg is None else command.elevation_deg
        direction = Direction.of(command.position_m) if command.position_m else Direction(azimuth_deg, elevation_deg)
        return Focus(Kind.COMMAND, base.to_room(direction), None, "told to look there")

    def label(self, command: SetLabel, memory: WorkingMemory | None) -> Label:
        name, key = command.name, command.name.casefold()
        if memory is None:
            raise AttentiondError("no picture has come yet")
        if key in self._regions:
            raise AttentiondError(f"{quote(name)} already names a region of the config")
        target = known(memory, command.id or 0).id if command.box is None else _in_box(Box(*command.box), name, memory)
        others = {other: label for other, label in self._labels.items() if other != key and label.target != target}
        if len(others) >= MAX_LABELS:
            raise AttentiondError(f"no more than {MAX_LABELS} labels can be given")
        self._labels = {**others, key: Label(name, target)}
        return self._labels[key]

    def _named(self, name: str) -> int | Region:
        labels = self._regions | self._labels
        if name.casefold() not in labels:
            names = [label.name for label in labels.values()]
            advice = suggest(name, names) if names else "no region or label has given any name"
            raise AttentiondError(f"nothing is named {quote(name)}: {advice}")
        return labels[name.casefold()].target


def _in_box(box: Box, name: str, memory: WorkingMemory) -> int | Region:
    view = memory.view
    if not view.shows(box.center):
        raise AttentiondError(f"the centre of the box is outside the {view.width}x{view.height} picture")
    boxes = [(view.box_of(thing.course.direction, thing.size_deg), thing.id) for thing in memory.things]
    boxes += [(person.box, person.id) for person in memory.people]
    overlap, target = max(((box.iou(own), target) for own, target in boxes if own), default=(0.0, 0))
    if overlap > FILLS_BOX:
        return target
    center, (across_deg, down_deg) = view.direction_of(*box.center), view.size_deg(box)
    low, high = (center.moved(side * min(across_deg, 90) / 2, side * down_deg / 2) for side in (-1, 1))
    azimuths, elevations = zip(low, high, strict=True)
    return Region(name=name, azimuth_deg=azimuths, elevation_deg=elevations)
