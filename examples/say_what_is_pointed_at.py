"""Says what somebody points at, under asyncio.

attentiond run
python examples/say_what_is_pointed_at.py [PUBLISH_ADDRESS COMMAND_ADDRESS]
"""

import asyncio
import sys

import attentiond

STEADY_S = 0.3  # an arm sweeps over other things on its way


def in_words(target, colors):
    if target["kind"] == "robot":
        return "me"
    if target["name"]:  # from a `label` command, or a region of the config
        return target["name"]
    if target["kind"] == "person":
        return f"person {target['id']}"
    side = "left" if target["azimuth_deg"] > 0 else "right"
    return f"the {colors[target['id']]} thing on my {side}" if target["id"] in colors else f"something on my {side}"


async def main():
    with attentiond.Client(*sys.argv[1:]) as robot:
        messages = robot.subscribe("people", "objects")
        await robot.send_async("status")  # fails if there is no daemon
        colors, since_t, said = {}, {}, set()
        async for message in messages:
            if message["topic"] == "objects":
                colors |= {thing["id"]: thing["color"] for thing in message["objects"]}
                continue
            pointers = (person for person in message["people"] if person["pointing_at"])
            now = (f"Person {each['id']} points at {in_words(each['pointing_at'], colors)}." for each in pointers)
            since_t = {sentence: since_t.get(sentence, message["t"]) for sentence in now}
            steady = {sentence for sentence, t in since_t.items() if message["t"] - t >= STEADY_S}
            for sentence in steady - said:
                print(sentence, flush=True)
            said = steady


asyncio.run(main())
