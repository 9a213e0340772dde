"""The table of scenarios."""

from attentiond.errors import AttentiondError, suggest
from drivers.sim.scenarios import (
    conversation,
    crowd,
    demo,
    direct_attention,
    eye_contact,
    following,
    free_view,
    learn_gaze,
    learn_partner,
    misdirection,
    nod_along,
    poster,
    recover_partner,
    robot_initiates,
    show_object,
    startle,
    state_machine,
    sudden_motion,
    tag,
    walk_by,
)
from drivers.sim.scenarios.scenario import Scenario

SCENARIOS: dict[str, Scenario] = {
    "conversation": conversation.SCENARIO,
    "crowd": crowd.SCENARIO,
    "demo": demo.SCENARIO,
    "detection": eye_contact.DETECTION,
    "direct-attention": direct_attention.SCENARIO,
    "eye-contact": eye_contact.SCENARIO,
    "free-view": free_view.SCENARIO,
    "gaze-follow": following.GAZE_FOLLOW,
    "learn-gaze": learn_gaze.SCENARIO,
    "learn-gaze-control": learn_gaze.CONTROL,
    "learn-partner": learn_partner.SCENARIO,
    "misdirection": misdirection.SCENARIO,
    "nod-along": nod_along.SCENARIO,
    "pointing": following.POINTING,
    "poster": poster.SCENARIO,
    "recover-partner": recover_partner.SCENARIO,
    "robot-initiates": robot_initiates.SCENARIO,
    "show-object": show_object.SCENARIO,
    "startle": startle.SCENARIO,
    "state-machine": state_machine.SCENARIO,
    "sudden-motion": sudden_motion.SCENARIO,
    "tag": tag.SCENARIO,
    "walk-by": walk_by.SCENARIO,
}


def scenario_named(name: str) -> Scenario:
    if name not in SCENARIOS:
        raise AttentiondError(f"unknown scenario '{name}': {suggest(name, SCENARIOS)}")
    return SCENARIOS[name]
