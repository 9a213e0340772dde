"""The process in which a live room runs. It talks to `live.py` in pickles, over its standard input and output."""

import math
import os
import pickle
import queue
import signal
import sys
import threading
import time
from typing import Any, BinaryIO

import cv2

from attentiond.devices import Frame, HeadPose
from attentiond.errors import AttentiondError
from drivers.sim.link import Finished, Ready, Start, send
from drivers.sim.rig import Rig
from drivers.sim.trial import Trial


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    cv2.setNumThreads(1)
    output = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # a stray print must not corrupt the pickles
    inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(inbox,), daemon=True).start()
    try:
        try:
            _serve(inbox, output)
        except AttentiondError as error:
            send(output, error)
    except BrokenPipeError:
        pass  # the parent has gone
    os._exit(0)


def _listen(inbox: queue.SimpleQueue[Any]) -> None:
    """The input ends when the parent does, however it dies."""
    source = os.fdopen(os.dup(sys.stdin.fileno()), "rb")
    try:
        while True:
            inbox.put(pickle.load(source))
    except (EOFError, pickle.UnpicklingError):
        os._exit(0)


def _serve(inbox: queue.SimpleQueue[Any], output: BinaryIO) -> None:
    scenario_name, seed, rig = inbox.get()
    trial = Trial(scenario_name, seed, rig)
    # This scenario starts with a face in view, so that one picture of it loads every kernel.
    Trial("free-view", 0, Rig(rig.width, rig.height)).capture(0.0)
    send(output, Ready())
    while not isinstance(message := inbox.get(), Start):
        _deliver(trial, message)

    epoch, index = message.epoch, -1
    while not trial.finished:
        index = max(index + 1, math.ceil((time.monotonic() - epoch) * rig.fps))  # frames that are past are skipped
        t = index / rig.fps
        while trial.microphones and trial.microphones.due_t <= t:
            _wait(epoch + trial.microphones.due_t, trial, inbox)
            trial.advance(trial.microphones.due_t)
            send(output, trial.microphones.capture())
        _wait(epoch + t, trial, inbox)
        if time.monotonic() - epoch - t <= 1 / rig.fps:
            send(output, Frame(t, trial.capture(t)))
        for order in trial.orders():
            send(output, order)
    send(output, Finished(trial.result()))


def _wait(until: float, trial: Trial, inbox: queue.SimpleQueue[Any]) -> None:
    time.sleep(max(0.0, until - time.monotonic()))
    while not inbox.empty():
        _deliver(trial, inbox.get())


def _deliver(trial: Trial, message: Any) -> None:
    if isinstance(message, HeadPose):
        trial.head.write(message)
    else:
        trial.observe(*message)


if __name__ == "__main__":
    main()
