"""Greets whoever makes eye contact, once a visit.

attentiond run
python examples/greet.py [PUBLISH_ADDRESS COMMAND_ADDRESS]
"""

import sys

import attentiond

CONTACT_S = 0.5  # less is a glance
GREETING_S = 2.0


def greet(robot, person):
    print(f"Hello, {person['name'] or 'person ' + str(person['id'])}!", flush=True)  # or hand it to a synthesiser
    try:
        robot.send("look_at", id=person["id"], hold_s=GREETING_S)
        robot.send("robot_speaking", hold_s=GREETING_S)  # so that it does not turn to its own voice
    except attentiond.AttentiondError as error:  # they have just gone, or the head is stopped
        print(error, file=sys.stderr)


with attentiond.Client(*sys.argv[1:]) as robot:
    frames = robot.subscribe("people")
    robot.send("status")  # fails if there is no daemon
    since_t, greeted = {}, set()
    for frame in frames:
        people = {(frame["run_id"], person["id"]): person for person in frame["people"]}
        since_t = {who: since_t.get(who, frame["t"]) for who, person in people.items() if person["eye_contact"]}
        greeted &= people.keys()
        for who in since_t.keys() - greeted:
            if frame["t"] - since_t[who] >= CONTACT_S:
                greeted.add(who)
                greet(robot, people[who])
