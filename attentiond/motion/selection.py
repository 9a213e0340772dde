"""Free view: the most salient thing that attention has not tired of (Lanillos 2015, section IV-D)."""

from collections.abc import Iterator

from attentiond.config import Config
from attentiond.memory import grid
from attentiond.memory.information import most_informative_view
from attentiond.messages.intentions import Focus, Kind
from attentiond.messages.memories import Person, Thing, WorkingMemory

STAYS = 1.2
"""The present focus counts this much more, so that two near equals do not make the head dither."""
SHIFT_COST = 0.003
"""The share of a target's priority that is lost for each degree away from the gaze."""
CURIOSITY = 0.12
"""The priority of a view that is wholly unknown."""


def focus_on(target: Person | Thing, t: float, why: str) -> Focus:
    kind = Kind.PERSON if isinstance(target, Person) else Kind.OBJECT
    return Focus(kind, target.course.at(t), target.id, f"{describe(target)} {why}")


def describe(target: Person | Thing) -> str:
    what = "person" if isinstance(target, Person) else f"{target.color.name} object"
    return f"{what} {target.id}" + (f" ({target.name})" if target.name else "")


def free_view(memory: WorkingMemory, t: float, current: Focus, config: Config, curious: bool) -> Focus | None:
    """The focus with the highest priority, if anything has any."""

    def priority(candidate: tuple[float, Focus]) -> float:
        worth, focus = candidate
        if focus.target is not None and focus.target == current.target:
            return worth * STAYS
        return worth * (1 - SHIFT_COST * focus.direction.angle_to(current.direction))

    candidates = list(_candidates(memory, t))
    if curious and config.camera_turns:
        # Alone, the robot also looks where people tend to turn up.
        view, unknown = most_informative_view(
            memory.map, memory.view, config.head, current.direction, not memory.people
        )
        candidates.append((CURIOSITY * unknown, Focus(Kind.PLACE, view, None, "least is known about that view")))
    worth, focus = max(candidates, key=priority, default=(0.0, None))
    return focus if worth > 0 else None


def _candidates(memory: WorkingMemory, t: float) -> Iterator[tuple[float, Focus]]:
    def worth(target: Person | Thing) -> float:
        heard = float(memory.map.sound[grid.cell_of(target.course.direction)[1]])
        return (target.saliency + heard) * target.novelty

    for person in memory.people:
        why = "has the most salient face" if person.box else "was last seen there"
        yield worth(person), focus_on(person, t, why)
    for thing in memory.pointers:
        why = "was last seen there" if thing.box is None else "moves" if thing.course.speed_deg_s else "stands out"
        yield worth(thing), focus_on(thing, t, why)
    for place in memory.places:
        kind, why = (
            (Kind.SOUND, "something is heard there") if place.heard else (Kind.PLACE, "the map has something there")
        )
        yield place.saliency * place.novelty, Focus(kind, place.direction, None, why)
