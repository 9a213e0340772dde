"""The joint-attention state machine's tables (Lanillos 2015, equation 2). The docs' diagram is drawn from them.

The paper gives the states and emissions. The numbers are ours, since it prints none.
"""

from enum import StrEnum
from typing import NamedTuple


class State(StrEnum):
    WAIT = "WAIT"
    """Not interacting."""
    IA = "IA"
    """Initiating: catching the other's eye."""
    SHARE = "SHARE"
    """Showing the other an object."""
    RA = "RA"
    """Responding: meeting the other's eye."""
    VS = "VS"
    """Visual search for what the other shares."""
    AJA = "AJA"
    """Acknowledging that both mean the same object."""


class Emission(StrEnum):
    FV = "free_view"
    EN = "engage"
    GF = "follow_gaze"
    DF = "fixate_object"


class Event(StrEnum):
    """What moves the robot's machine, besides the partner's state."""

    INITIATIVE = "its turn to lead"
    FOUND = "object found"
    LOST = "nothing found"


class Move(NamedTuple):
    source: State
    trigger: State | Event
    """A state is the partner's."""
    target: State
    rate_hz: float
    """While the trigger is certain."""


WAIT, IA, SHARE, RA, VS, AJA = State
FV, EN, GF, DF = Emission

MOVES = (
    # Following.
    Move(WAIT, IA, RA, 8.0),
    Move(RA, SHARE, VS, 12.0),
    Move(VS, Event.FOUND, AJA, 50.0),
    # Leading.
    Move(WAIT, Event.INITIATIVE, IA, 8.0),
    Move(IA, RA, SHARE, 3.0),
    Move(SHARE, Event.FOUND, AJA, 50.0),
    Move(SHARE, AJA, AJA, 3.0),
    # Somebody who holds the robot's eye and shows nothing is waiting for it to lead.
    Move(RA, Event.INITIATIVE, IA, 8.0),
    Move(IA, IA, SHARE, 2.0),
    Move(IA, AJA, SHARE, 2.0),
    Move(WAIT, RA, RA, 4.0),
    # The robot always gives way to somebody who shows it something.
    Move(WAIT, SHARE, VS, 6.0),
    Move(IA, SHARE, VS, 8.0),
    Move(SHARE, SHARE, VS, 2.0),
    Move(AJA, IA, RA, 3.0),
    # Giving up.
    Move(RA, WAIT, WAIT, 1.6),
    Move(AJA, WAIT, WAIT, 1.6),
    Move(VS, Event.LOST, RA, 50.0),
    Move(SHARE, Event.LOST, WAIT, 50.0),
)

OWN_DWELL_S = {IA: 4.0, SHARE: 8.0, RA: 12.0, VS: 20.0, AJA: 3.0}
"""The τ of exp(−t/τ), the chance that the robot is still in a state. It times out to WAIT at τ ln 2."""

AWAITS = {IA: (WAIT,), SHARE: (RA, VS), RA: (IA,), AJA: (SHARE, AJA)}
"""The states that the partner must get through before the robot's wait in each of its own is over."""

OWN_EMISSION = {WAIT: FV, IA: EN, SHARE: DF, RA: EN, VS: GF, AJA: EN}
"""In VS it becomes DF once the object is found."""

PARTNER_DWELL_S = {WAIT: 6.0, IA: 3.0, SHARE: 3.0, RA: 3.0, VS: 2.0, AJA: 2.0}

PARTNER_EMISSIONS = {
    WAIT: {FV: 0.76, EN: 0.08, GF: 0.08, DF: 0.08},
    IA: {FV: 0.08, EN: 0.76, GF: 0.08, DF: 0.08},
    SHARE: {FV: 0.08, EN: 0.12, GF: 0.08, DF: 0.72},
    RA: {FV: 0.08, EN: 0.76, GF: 0.08, DF: 0.08},
    VS: {FV: 0.06, EN: 0.06, GF: 0.52, DF: 0.36},
    AJA: {FV: 0.08, EN: 0.76, GF: 0.08, DF: 0.08},
}
"""What a partner in each state is seen to do, mistakes of perception included."""

FORWARD_MODEL = {
    WAIT: {
        FV: {IA: 0.95, SHARE: 0.05},
        EN: {RA: 0.65, IA: 0.3, SHARE: 0.05},
        GF: {IA: 0.8, SHARE: 0.2},
        DF: {IA: 0.6, VS: 0.35, SHARE: 0.05},
    },
    IA: {
        FV: {WAIT: 0.6, SHARE: 0.4},
        EN: {SHARE: 0.7, WAIT: 0.2, RA: 0.1},
        GF: {SHARE: 0.8, WAIT: 0.2},
        DF: {VS: 0.5, SHARE: 0.3, WAIT: 0.2},
    },
    SHARE: {
        FV: {WAIT: 0.6, IA: 0.4},
        EN: {AJA: 0.6, WAIT: 0.3, IA: 0.1},
        GF: {AJA: 0.6, WAIT: 0.3, IA: 0.1},
        DF: {AJA: 0.9, WAIT: 0.1},
    },
    RA: {
        FV: {WAIT: 0.6, IA: 0.3, SHARE: 0.1},
        EN: {WAIT: 0.5, SHARE: 0.4, IA: 0.1},
        GF: {WAIT: 0.5, SHARE: 0.5},
        DF: {VS: 0.85, WAIT: 0.12, SHARE: 0.03},
    },
    VS: {emission: {AJA: 0.8, WAIT: 0.2} for emission in Emission},
    AJA: {emission: {WAIT: 0.7, IA: 0.2, SHARE: 0.1} for emission in Emission},
}
"""Where a partner goes on leaving a state, given what the robot is doing (equation 5)."""


def diagram() -> str:
    """The robot's machine, for Mermaid. Every state can also time out to WAIT."""
    labels: dict[tuple[State, State], list[str]] = {}
    for source, trigger, target, _ in MOVES:
        labels.setdefault((source, target), []).append(
            f"partner in {trigger}" if isinstance(trigger, State) else trigger
        )
    arrows = (f"    {source} --> {target}: {', or '.join(why)}" for (source, target), why in labels.items())
    return "\n".join(("stateDiagram-v2", *arrows))
