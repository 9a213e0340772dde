"""Joins the dashboard to the live daemon."""

from contextlib import ExitStack

from actors.bus import Bus
from actors.dashboard.feed import Feed
from actors.dashboard.live import LiveFeed
from actors.dashboard.server import Dashboard
from actors.live import LiveRunner
from attentiond.cli.hardware import Devices


def serve_dashboard(devices: Devices, runner: LiveRunner, bus: Bus, stack: ExitStack) -> dict[str, str]:
    """Call it once the bus listens to the runner. It serves until `stack` unwinds, and returns what to log of it."""
    config = devices.config
    if config.dashboard.switched_off:
        return {}
    feed = Feed(devices.seeing)
    feed.cues = devices.cues
    bus.taps.append(feed.publish)
    runner.listeners.append(LiveFeed(feed, config.weights, runner.clock, runner.post_from_thread).hear)
    dashboard = Dashboard(config.dashboard, feed)
    dashboard.documents["/metrics"] = runner.metrics.document
    return {"dashboard": stack.enter_context(dashboard).url}
