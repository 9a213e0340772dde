"""A client without attentiond: it asks the robot to look left, and prints its decisions until it does.

attentiond run
python examples/plain_pyzmq.py [PUBLISH_ADDRESS COMMAND_ADDRESS]
"""

import sys

import msgpack
import zmq

PATIENCE_MS = 10_000

publish_address, command_address = sys.argv[1:] or ("tcp://127.0.0.1:5870", "tcp://127.0.0.1:5871")
with zmq.Context() as context, context.socket(zmq.SUB) as topics, context.socket(zmq.REQ) as commands:
    topics.connect(publish_address)
    topics.subscribe("fixation")
    commands.linger = 0  # or a command that nobody took would wait for a daemon that starts later
    commands.connect(command_address)

    commands.send(msgpack.packb({"command": "look_at", "azimuth_deg": 30, "elevation_deg": 0, "hold_s": 2}))
    if not commands.poll(PATIENCE_MS):
        sys.exit("no answer: is the daemon running?")
    reply = msgpack.unpackb(commands.recv())
    if not reply["ok"]:
        sys.exit(reply["error"])

    while topics.poll(PATIENCE_MS):
        topic, payload = topics.recv_multipart()
        fixation = msgpack.unpackb(payload)
        print(f"{fixation['kind']} at {fixation['azimuth_deg']:.0f} degrees: {fixation['reason']}", flush=True)
        if fixation["kind"] == "command":
            break
    else:
        sys.exit("the daemon has fallen silent")
