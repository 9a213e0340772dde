"""Table I of Lanillos 2015: the robot meets a person, looks at what they show, finds its like, and looks back."""

from functools import partial

from drivers.sim.people.person import ARM_S, Person
from drivers.sim.people.posture import LEFT, RIGHT
from drivers.sim.scenarios.gestures import notice_and_look_back, show, starting
from drivers.sim.scenarios.layout import Layout
from drivers.sim.scenarios.scenario import BY_DISTANCE, Breakdown, Result, Scenario, Story, by_flag
from drivers.sim.scenarios.staging import particulars, partner_in_view
from drivers.sim.scorer import FIXATION_DEG, Scorer, first_fixation, time_to_arrive_s
from drivers.sim.things import Thing, shade_of
from drivers.sim.world import Script, World

COLORS = ("red", "yellow", "blue")
STAGES = ("engage", "fixate_object", "visual_search", "acknowledge")
DISTRACTORS_PER_COLOR = 2
STAGE_LIMIT_S, SEARCH_LIMIT_S = 3.0, 8.0
PAUSES_S = (0.5, 1.0)
"""Before the hand rises, and before they think of lowering it."""


def play(world: World, scorer: Scorer) -> Story:
    rng = world.rng
    color, shirt = (str(name) for name in rng.choice(COLORS, size=2))
    person, side = partner_in_view(world, shirt=shade_of(shirt, rng)), int(rng.choice((LEFT, RIGHT)))
    shown = world.add_thing(person.center_m(0.0), color)
    person.carry(shown, side)
    second, distractors = _furnish(world, person, shown, side)

    engaged = yield from first_fixation(world, [person], STAGE_LIMIT_S)
    yield from world.wait(rng.uniform(*PAUSES_S))

    showing = show(world, person, shown, side)
    with starting(world, showing):
        fixated = yield from first_fixation(world, [shown], STAGE_LIMIT_S)
        world.start(_put_away(world, person, side, showing))
        search_t = world.t
        # A head that follows the rising hand comes to rest only now, and that shift is no part of the search.
        yield from world.until(lambda: world.off_axis_deg(shown.center_m(world.t)) > FIXATION_DEG, SEARCH_LIMIT_S)
        shifts_before, lures = scorer.gaze_shifts, [scorer.watch(thing) for thing in distractors]
        found = yield from first_fixation(world, [second], search_t + SEARCH_LIMIT_S - world.t)
        search_shifts, lured = scorer.gaze_shifts - shifts_before, any(lure.fixated for lure in lures)
        acknowledged = yield from first_fixation(world, [person], STAGE_LIMIT_S)

    stages = [watch is not None for watch in (engaged, fixated, found, acknowledged)]
    return {
        **dict(zip(STAGES, stages, strict=True)),
        "completed": all(stages),
        "found_first": found is not None and not lured,
        "search_shifts": search_shifts,
        "search_s": time_to_arrive_s(found, search_t, SEARCH_LIMIT_S),
        "color": color,
        "shirt": shirt,
        "shirt_matches": shirt == color,
        "size_m": shown.size_m,
        **particulars(person),
    }


def _furnish(world: World, person: Person, shown: Thing, side: int) -> tuple[Thing, list[Thing]]:
    """Place the second thing and the distractors, none of them in front of where the first will be shown."""
    layout = Layout(world, person)
    person.hold_up(side)
    layout.reserve(shown.center_m(world.t + ARM_S))
    person.lower_arm()  # no time has passed, so the arm never leaves their side
    second = layout.place_unseen(shown.color)
    return second, [layout.place_anywhere(color) for color in COLORS * DISTRACTORS_PER_COLOR if color != shown.color]


def _put_away(world: World, person: Person, side: int, showing: Script) -> Script:
    yield from world.wait(world.rng.uniform(*PAUSES_S))
    showing.close()
    yield from notice_and_look_back(world, person)
    person.hide_hand(side)


def _is_of(color: str, result: Result) -> bool:
    return bool(result["color"] == color)


SCENARIO = Scenario(
    play,
    shares=(*STAGES, "completed", "found_first"),
    means=("search_shifts",),
    medians=("search_s",),
    breakdowns=(
        Breakdown(STAGES, {color: partial(_is_of, color) for color in COLORS}),
        Breakdown(("visual_search",), by_flag("shirt_matches", "same_shirt", "other_shirt")),
        Breakdown(("fixate_object",), BY_DISTANCE),
        Breakdown(("search_shifts",), by_flag("visual_search", "found", "not_found")),
    ),
    topics=(),
)
