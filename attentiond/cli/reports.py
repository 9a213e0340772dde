"""Hands what only a client can measure straight to the driver that it is for."""

from actors.bus import Bus
from actors.live import LiveRunner
from attentiond.commands import PushFrame, ReportBasePose, ReportHeadPose
from attentiond.devices import Camera, Head
from attentiond.errors import AttentiondError
from drivers.bus_camera import BusCamera
from drivers.bus_head import BusHead
from drivers.odometry import Odometry


def take_reports(bus: Bus, runner: LiveRunner, camera: Camera, head: Head | None) -> None:
    odometry = Odometry()

    def frame(command: PushFrame) -> None:
        if not isinstance(camera, BusCamera):
            raise AttentiondError("frame: the daemon has a camera of its own: start it with --camera bus")
        camera.push(command, runner.clock())

    def head_pose(command: ReportHeadPose) -> None:
        if not isinstance(head, BusHead):
            raise AttentiondError('head_pose: no client moves this head: give it a camera, and head.driver = "bus"')
        head.report(command, runner.clock())

    def base_pose(command: ReportBasePose) -> None:
        if history := odometry.report(command, runner.clock()):
            runner.post(history)

    bus.handlers |= {PushFrame: frame, ReportHeadPose: head_pose, ReportBasePose: base_pose}
    if isinstance(camera, BusCamera):
        runner.fault_sources.append(camera.faults)
