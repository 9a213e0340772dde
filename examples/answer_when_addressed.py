"""Answer whoever addresses the robot, once they have finished, and nobody else."""

import sys

import attentiond

with attentiond.Client(*sys.argv[1:]) as robot:
    said = None
    for message in robot.subscribe("utterance", "turn"):
        if message["topic"] == "utterance":
            said = message if message["addressee"] == "robot" else said
        elif message["may_speak"] and message["addressee"] == "robot" and said:
            meant = [one["name"] or f"{one['kind']} {one['id']}" for one in said["referents"]]
            robot.send("robot_speaking", hold_s=1.5)  # so that it does not listen to itself
            print(f"Yes, person {said['speaker']}?", f"You mean {meant[0]}." if meant else "", flush=True)
