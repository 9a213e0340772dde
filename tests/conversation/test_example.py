import subprocess
import sys
from pathlib import Path

import msgpack
import zmq

EXAMPLE = Path(__file__).parents[2] / "examples" / "answer_when_addressed.py"


def test_the_example_is_short_and_answers_only_when_addressed():
    assert len(EXAMPLE.read_text().splitlines()) < 30
    with zmq.Context() as context, context.socket(zmq.XPUB) as topics, context.socket(zmq.REP) as commands:
        topics.rcvtimeo = commands.rcvtimeo = 30_000
        addresses = [f"tcp://127.0.0.1:{each.bind_to_random_port('tcp://127.0.0.1')}" for each in (topics, commands)]
        with subprocess.Popen([sys.executable, EXAMPLE, *addresses], stdout=subprocess.PIPE, text=True) as client:
            try:
                assert {topics.recv()[1:], topics.recv()[1:]} == {b"utterance", b"turn"}
                for speaker, addressee in ((1, "left"), (2, "robot")):
                    cup = {"kind": "object", "id": 5, "name": "the cup"}
                    said = {"speaker": speaker, "addressee": addressee, "final": True, "referents": [cup]}
                    topics.send_multipart([b"utterance", msgpack.packb(said)])
                    topics.send_multipart([b"turn", msgpack.packb({"may_speak": True, "addressee": addressee})])
                assert msgpack.unpackb(commands.recv())["command"] == "robot_speaking"
                commands.send(msgpack.packb({"ok": True}))
                assert client.stdout.readline() == "Yes, person 2? You mean the cup.\n"
            finally:
                client.kill()
