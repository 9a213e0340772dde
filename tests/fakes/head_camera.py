"""A camera on the fake servos: MJPEG on loopback, of the simulated room as seen from where they truly point."""

import json
import subprocess
import sys
import threading
import time
from collections import deque
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from multiprocessing import Pipe
from multiprocessing.connection import Connection

import cv2
import numpy as np

from attentiond.geometry import Direction
from drivers.sim.camera import SimulatedCamera
from drivers.sim.rig import Rig
from drivers.sim.world import World
from tests.fakes.servo_bus import ROOT

SHUTTER_S = 0.01
FACE_DISTANCE_M = 1.8


class HeadCamera:
    """It runs in a process of its own. `signs` of -1 are for servos that are mounted the other way round."""

    def __init__(self, servos, signs=(1, 1), **rig):
        self._connection, own = Pipe()
        descriptors = own.fileno(), servos.spare_connection.fileno()
        self.process = subprocess.Popen(
            [sys.executable, "-m", "tests.fakes.head_camera", json.dumps([descriptors, signs, rig])],
            cwd=ROOT,
            pass_fds=descriptors,
        )
        own.close()
        self.url = self._connection.recv()

    def stage(self, seed, face_away_deg=None):
        """A new room. Returns the direction of a face this far from straight ahead, to the left if positive."""
        self._connection.send(("stage", seed, face_away_deg))
        return self._connection.recv()

    def latencies_s(self):
        """From exposure to sending, for each picture of this room. A busy machine makes them longer than asked."""
        self._connection.send(("latencies_s",))
        return self._connection.recv()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.kill()
        self.process.wait()
        self._connection.close()


def add_face(world, away_deg):
    """Somebody who looks at the robot, with their face this far from straight ahead. Returns its direction."""
    person = world.add_person(world.room.on_floor(0, FACE_DISTANCE_M))
    up = np.radians(Direction.of(person.center_m(0.0)).elevation_deg)
    across_deg = np.degrees(np.arccos(min(np.cos(np.radians(away_deg)) / np.cos(up), 1)))
    world.people.clear()
    person = world.add_person(
        world.room.on_floor(np.copysign(across_deg, away_deg), FACE_DISTANCE_M), person.appearance
    )
    person.look_at(np.zeros(3))
    return Direction.of(person.center_m(1.0))


class Studio:
    def __init__(self, servos, signs, rig):
        self._servos, self._signs, self.rig = servos, signs, rig
        self._rendering = threading.Lock()
        self.stage(0, 0.0)
        self.shoot(time.monotonic())  # compiles
        self.stage(0, None)

    def stage(self, seed, face_away_deg):
        world = World(np.random.default_rng(seed), self.rig)
        world.servos, face = self, None if face_away_deg is None else add_face(world, face_away_deg)
        with self._rendering:
            self._camera, self._epoch = SimulatedCamera(world, np.random.default_rng(seed)), time.monotonic() - 1.0
        self.sent_after_s = []
        return face

    def latencies_s(self):
        return self.sent_after_s

    def direction(self, t):
        """In the place of the simulated servos."""
        self._servos.send(("angles_at", ([self._epoch + t],), {}))
        pan_deg, tilt_deg, *_ = (*self._servos.recv()[0], 0.0)
        return Direction(self._signs[0] * pan_deg, self._signs[1] * tilt_deg)

    def shoot(self, exposed):
        with self._rendering:
            return cv2.imencode(".jpg", self._camera.capture(exposed - self._epoch))[1].tobytes()


def stream(studio, output):
    """Each picture is sent `latency_s` after its exposure, or as soon as it is drawn if that takes longer."""
    rig, exposed, waiting = studio.rig, time.monotonic(), deque()
    while True:
        if waiting and waiting[0][0] < max(exposed + SHUTTER_S, time.monotonic()) + SHUTTER_S:
            due, jpeg = waiting.popleft()
            time.sleep(max(due - time.monotonic(), 0))
            output.write(b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%s\r\n" % (len(jpeg), jpeg))
            studio.sent_after_s.append(time.monotonic() - due + rig.latency_s)
        else:
            time.sleep(max(exposed + SHUTTER_S - time.monotonic(), 0))
            waiting.append((exposed + rig.latency_s, studio.shoot(exposed)))
            exposed = max(exposed + 1 / rig.fps, time.monotonic() - SHUTTER_S)


def main():
    descriptors, signs, rig = json.loads(sys.argv[1])
    caller, servos = map(Connection, descriptors)
    cv2.setNumThreads(1)
    studio = Studio(servos, signs, Rig(**rig))

    class Handler(BaseHTTPRequestHandler):
        disable_nagle_algorithm = True

        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
            self.end_headers()
            with suppress(OSError, EOFError):
                stream(studio, self.wfile)

        def log_message(self, *arguments):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    caller.send(f"http://127.0.0.1:{server.server_port}/head.mjpg")
    with suppress(EOFError):
        while True:
            name, *arguments = caller.recv()
            caller.send(getattr(studio, name)(*arguments))


if __name__ == "__main__":
    main()
