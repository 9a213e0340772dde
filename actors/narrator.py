"""Logs a readable line for each gaze shift, arrival and fault."""

import traceback

import structlog

from attentiond.base import BaseAxes
from attentiond.effort import Effort
from attentiond.interaction.tables import State
from attentiond.messages.control import Health, Mishap
from attentiond.messages.directing import DirectingNews
from attentiond.messages.intentions import JointAttention, SearchNews
from attentiond.messages.memories import Presence
from attentiond.messages.movements import Fixation, Mode
from attentiond.redaction import redacted

log = structlog.get_logger()


class Narrator:
    def __init__(self) -> None:
        self._faults: tuple[str, ...] = ()
        self._state = State.WAIT
        self._traced: set[str] = set()
        self._base = BaseAxes()

    def hear(self, message: object) -> None:
        self._base.hear(message)
        match message:
            case Fixation(t=t, focus=focus, mode=Mode.SACCADE):
                azimuth_deg, elevation_deg = (round(angle) for angle in self._base.pose.from_room(focus.direction))
                log.info(f"look: {focus.reason}", t=round(t, 2), azimuth_deg=azimuth_deg, elevation_deg=elevation_deg)
            case Presence(t=t):
                log.info(f"person {message.id} {message.event}", t=round(t, 2))
            case JointAttention(t=t, state=state) if state is not self._state:
                self._state = state
                log.info(f"joint attention: {state}", t=round(t, 2), partner=message.partner)
            case SearchNews(t=t):
                log.info(f"search for {message.color}: {message.event.replace('_', ' ')}", t=round(t, 2))
            case Mishap(words=words, error=Exception() as error) if words not in self._traced:
                self._traced.add(words)  # once, since a part that fails on every frame would fill the disk
                trace = redacted("".join(traceback.format_exception(error)).rstrip())
                log.warning(f"{message.part} raised", exception=trace)
            case DirectingNews(t=t, event=event) if event != "trying":
                log.info(f"directing person {message.person}: {event.replace('_', ' ')}", t=round(t, 2))
            case Effort(shed=shed):
                log.info(f"short of processor time, so shedding: {', '.join(shed)}" if shed else "at full effort again")
            case Health(t=t, faults=faults):
                for fault in faults:
                    if fault not in self._faults:
                        log.warning(fault, t=round(t, 2))
                if self._faults and not faults:
                    log.info("healthy again", t=round(t, 2))
                self._faults = faults
