"""What each goal asks of perception: its attentional set and its valences, as context bends them."""

from dataclasses import dataclass, replace

from attentiond.color import Color
from attentiond.config import Valences, Weights
from attentiond.interaction.tables import State
from attentiond.messages.intentions import AttentionalSet, Focus, Situation
from attentiond.messages.memories import Engagement, WorkingMemory

ANY_OBJECT = Weights(color_contrast=4, intensity=1, color_bias=0, orientation=0.5, motion=1, faces=2)
ONE_COLOR = Weights(color_contrast=1, intensity=0.2, color_bias=6, orientation=0.2, motion=0.3, faces=0)

ABSORPTION = {State.WAIT: 1.0, State.IA: 0.8, State.RA: 0.8, State.SHARE: 0.7, State.VS: 0.65, State.AJA: 0.8}
"""Scales the valences: the deeper into an exchange, the more it takes to break it off."""
VIGILANCE = {Situation.ALONE: 1.15, Situation.ONE_PARTNER: 1.0, Situation.GROUP: 0.9}
"""Scales that of motion: alone, any motion is news, and in company much of it is people."""


@dataclass(frozen=True, slots=True)
class Goal:
    focus: Focus | None = None
    """None is free view."""
    weights: Weights | None = None
    """None leaves the user's weights."""
    bias: Color | None = None
    absorption: float = 1.0

    @classmethod
    def for_color(cls, focus: Focus | None, color: Color) -> "Goal":
        return cls(focus, ONE_COLOR, color)


def situation_of(memory: WorkingMemory | None) -> Situation:
    people = memory.people if memory else ()
    company = sum(person.attention.engagement is not Engagement.PASSING_BY for person in people)
    return Situation.GROUP if company > 1 else Situation.ONE_PARTNER if people else Situation.ALONE


def attentional_set(goal: Goal, situation: Situation, weights: Weights, valences: Valences) -> AttentionalSet:
    """`weights` and `valences` are the user's."""
    scaled = {modality: valence * goal.absorption for modality, valence in valences}
    scaled["motion"] *= VIGILANCE[situation]
    chosen = AttentionalSet.of(goal.weights or weights, valences.model_copy(update=scaled))
    return replace(chosen, bias=goal.bias) if goal.bias else chosen
