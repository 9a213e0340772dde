"""A person catches the robot's eye, then looks or points at one of several things. The robot should look at it."""

from functools import partial

from drivers.sim.people.posture import UP, unit
from drivers.sim.scenarios.gestures import catch_eye, indicate, notice_and_look_back, starting
from drivers.sim.scenarios.layout import OUT_OF_VIEW_SHARE, Layout
from drivers.sim.scenarios.scenario import BY_DISTANCE, BY_SKIN, Breakdown, Scenario, Story, by_flag
from drivers.sim.scenarios.staging import particulars, partner_in_view
from drivers.sim.scorer import Scorer, first_fixation, time_to_arrive_s
from drivers.sim.world import World

THINGS = (4, 5)
PATIENCE_S = 5.0
FOLLOW_LIMIT_S, ACKNOWLEDGE_LIMIT_S = 5.0, 3.0
SHOULDERS_BELOW_FACE_M, POINTING_HAND_M = 0.2, 0.65


def play(world: World, scorer: Scorer, points: bool) -> Story:
    rng, person = world.rng, partner_in_view(world)
    in_view, looks = rng.uniform() >= OUT_OF_VIEW_SHARE, not points or bool(rng.integers(2))
    layout = Layout(world, person)
    target = layout.place(in_view)
    target_m, shoulders_m = target.center_m(0.0), person.center_m(0.0) - UP * SHOULDERS_BELOW_FACE_M
    if points:
        layout.keep_in_sight(shoulders_m + unit(target_m - shoulders_m) * POINTING_HAND_M)
    things = [target, *(layout.place_anywhere() for _ in range(rng.choice(THINGS) - 1))]

    engaged = yield from catch_eye(world, person, PATIENCE_S)
    cue_t, shift_deg = world.t, person.gaze_error_deg(target_m, world.t)
    with starting(world, indicate(world, person, target, looks, points)):
        first = yield from first_fixation(world, things, FOLLOW_LIMIT_S)
    correct = first if first and first.target is target else None
    acknowledged = None
    if correct:
        world.start(notice_and_look_back(world, person))
        acknowledged = yield from first_fixation(world, [person], ACKNOWLEDGE_LIMIT_S)
    return {
        "correct_object": correct is not None,
        "wrong_object": first is not correct,
        "time_to_object_s": time_to_arrive_s(correct, cue_t, FOLLOW_LIMIT_S),
        "acknowledge": acknowledged is not None,
        "engaged": engaged,
        "in_view": in_view,
        "looks": looks,
        "objects": len(things),
        "shift_deg": shift_deg,
        "cue_t": cue_t,
        **particulars(person),
    }


def _scenario(points: bool, breakdown: Breakdown) -> Scenario:
    outcome = ("correct_object", "time_to_object_s")
    return Scenario(
        partial(play, points=points),
        shares=("correct_object", "wrong_object", "acknowledge", "engaged"),
        medians=("time_to_object_s",),
        breakdowns=(
            Breakdown(outcome, BY_DISTANCE),
            Breakdown(outcome, by_flag("in_view", "in_view", "out_of_view")),
            breakdown,
        ),
        topics=(),
    )


GAZE_FOLLOW = _scenario(False, Breakdown(("correct_object",), BY_SKIN))
POINTING = _scenario(True, Breakdown(("correct_object",), by_flag("looks", "with_gaze", "without_gaze")))
