"""The Dynamixel head, judged by what the fake servos truly do."""

import math
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from actors import gliding
from attentiond.devices import HeadPose
from attentiond.errors import AttentiondError
from attentiond.motion.controller import PERIOD_S
from drivers.dynamixel.leash import Leash
from tests.fakes.servo_bus import FAULTS

both_protocols = pytest.mark.parametrize("kind", ["XL430", "AX-12A"])


@pytest.mark.parametrize("kind", ["XL430", "AX-12A", "MX-28"])
def test_starts_where_it_is_whatever_the_stale_goal_and_then_turns_to_a_target(neck_of, kind):
    neck = neck_of({"angle_deg": 40, "goal": 100}, {"angle_deg": -20, "goal": 900}, kind=kind)
    assert not neck.servos.state(1)["torque"]
    neck.run(0.5)
    for id, angle_deg in ((1, 40), (2, -20)):
        assert neck.servos.state(id)["torque"] == 1
        assert neck.servos.motion(id).angles_deg == pytest.approx(angle_deg, abs=0.3)
    neck.look(-25, 10)
    neck.run(1.3)
    assert (neck.angle_deg(1), neck.angle_deg(2)) == pytest.approx((-25, 10), abs=0.5)
    assert neck.gaze.head.angles_deg == pytest.approx((-25, 10), abs=0.6)
    assert neck.servos.motion(1).angles_deg.min() > -26
    assert neck.servos.state(1)["eeprom_writes"] == 0


def test_the_centre_and_the_direction_come_from_the_config_and_the_protocols_may_be_mixed(neck_of):
    settings = ("head.pan={id=7, center_ticks=1024, reversed=true}", "head.tilt={id=0, center_ticks=600}")
    neck = neck_of({"id": 7, "angle_deg": -90}, {"id": 0, "kind": "AX-12A", "angle_deg": 26}, settings=settings)
    neck.look(45, 15)
    neck.run(1.2)
    assert neck.angle_deg(7) == pytest.approx(-135, abs=0.4)
    assert neck.angle_deg(0) == pytest.approx(88 * 300 / 1024 + 15, abs=0.6)


def test_a_head_with_one_servo_pans_and_leaves_the_elevation_as_a_remainder(neck_of):
    neck = neck_of({}, settings=["head.tilt=false"], baud=57_600)
    neck.look(20, 15)
    neck.run(1)
    assert neck.gaze.head.angles_deg == pytest.approx((20, 0), abs=0.4)
    assert neck.gaze.line_of_sight.elevation_deg == 15


@pytest.mark.parametrize(
    "registers",
    [{"drive_mode": 0x04}, {"drive_mode": 0x08}, {"status_level": 1}, {"homing_offset": 300}, {"watchdog": -1}],
    ids=str,
)
def test_copes_with_what_another_program_left_in_the_servo(neck_of, registers):
    neck = neck_of({"goal": 3000, "angle_deg": 360 - 10} | registers, {}, settings=["head.pan.max_speed_deg_s=60"])
    neck.run(0.3)
    offset_deg = registers.get("homing_offset", 0) * 360 / 4096
    assert neck.angle_deg() == pytest.approx(-10, abs=0.2)  # a whole turn by hand is forgotten
    neck.look(offset_deg + 15)
    neck.run(1.3)
    assert neck.angle_deg() == pytest.approx(15, abs=0.5)
    assert neck.servos.motion(since=0.3).top_speed_deg_s < 66


def test_a_servo_in_reverse_mode_is_one_that_is_reversed(neck_of):
    neck = neck_of({"drive_mode": 0x01, "angle_deg": 10}, {}, settings=["head.pan.reversed=true"])
    neck.look(30)
    neck.run(1.0)
    assert neck.angle_deg() == pytest.approx(30, abs=0.5)
    assert neck.servos.motion().angles_deg.min() > 9.8


@both_protocols
def test_keeps_the_configs_limits_and_the_servos_own(neck_of, kind):
    own_limit = {"XL430": 2048 + 114, "AX-12A": 512 + 34}[kind]  # 10°
    settings = ["head.pan={min_deg=-20, max_deg=30, max_speed_deg_s=50}"]
    neck = neck_of({}, {"max_position": own_limit, "angle_deg": 18}, kind=kind, settings=settings)
    neck.look(170, 80)
    neck.run(1.6)
    assert (neck.angle_deg(1), neck.angle_deg(2)) == pytest.approx((30, 10), abs=0.3)
    assert neck.servos.motion(1).angles_deg.max() <= 30
    assert neck.servos.motion(1).top_speed_deg_s <= 50
    assert neck.servos.motion(2).top_speed_deg_s <= 20


def test_the_slowest_speed_is_not_written_as_unlimited(neck_of):
    neck = neck_of(settings=["head.pan.max_speed_deg_s=1"])
    neck.run(0.3)
    assert neck.servos.state()["speed"] == 1


def test_nan_never_moves_a_motor(neck_of):
    neck = neck_of({"angle_deg": 12}, {})
    neck.run(0.3)
    neck.look(math.nan, math.inf)
    neck.run(0.3)
    neck.head.write(HeadPose(neck.now, math.nan, -math.inf))
    neck.run(0.1)
    assert neck.servos.motion(1).angles_deg == pytest.approx(12, abs=0.1)
    assert neck.servos.motion(2).angles_deg == pytest.approx(0, abs=0.1)


@given(st.lists(st.tuples(st.floats(), st.floats(-180, 180)), max_size=40), st.floats(-100, 100))
def test_no_wish_and_no_reading_makes_a_goal_jump_or_stray_past_a_limit(ticks, start_deg):
    leash = Leash((-30, 60), 100)
    leash.restart(start_deg, 0.0)
    for tick, (wanted_deg, reading_deg) in enumerate(ticks, start=1):
        before_deg = leash.goal_deg
        leash.observe(reading_deg, tick * PERIOD_S)
        goal_deg = leash.restrain(wanted_deg)
        assert abs(goal_deg - before_deg) <= 100 * PERIOD_S + 1e-5
        assert min(before_deg, -30) <= goal_deg <= max(before_deg, 60)


@both_protocols
def test_stop_halts_a_fast_turn_and_resume_starts_from_rest(neck_of, kind):
    neck = neck_of(kind=kind)
    neck.look(80)
    assert neck.run(2, until=lambda: neck.angle_deg() > 30)
    stop_t = neck.now
    assert neck.servos.state()["speed_deg_s"] > 120
    neck.stop()
    neck.run(1)
    resume_t, halted = neck.now, neck.servos.motion(since=stop_t + 0.05)
    assert np.ptp(halted.angles_deg) < 1
    neck.look(80)
    neck.run(0.06)
    assert neck.servos.motion(since=resume_t).top_speed_deg_s < 30


@pytest.mark.parametrize(
    ("kind", "fault"),
    [("XL430", fault) for fault in (*FAULTS, "noise")]
    + [("AX-12A", fault) for fault in ("garbage", "late", "overload", "heat", "reboot")],
)
def test_a_fault_is_told_and_within_two_seconds_of_its_end_the_head_moves_on_without_a_jump(neck_of, kind, fault):
    neck = neck_of(kind=kind)
    neck.look(60)
    assert neck.run(2, until=lambda: neck.angle_deg() > 5)
    neck.servos.inject(fault)
    neck.run(0.6)
    words = {"overload": "overloaded", "heat": "overheated", "blocked": "is blocked", "watchdog": ""}
    assert words.get(fault, neck.servos.port) in " ".join(neck.faults_seen)
    neck.servos.heal()
    healed_deg = neck.angle_deg()
    assert neck.run(2, until=lambda: neck.angle_deg() > min(healed_deg + 5, 59) and not neck.head.faults())
    neck.run(1.2)
    assert neck.angle_deg() == pytest.approx(60, abs=0.6)
    motion = neck.servos.motion()
    assert motion.angles_deg.max() < 61
    assert motion.top_speed_deg_s <= 180
    assert kind != "XL430" or neck.servos.state()["watchdog"] == 10


@both_protocols
def test_starts_and_turns_on_a_line_that_garbles_one_answer_in_twelve(neck_of, kind):
    neck = neck_of(kind=kind)
    neck.servos.inject("crackle")
    neck.look(30)
    neck.run(1.5)
    assert neck.angle_deg() == pytest.approx(30, abs=1)


@both_protocols
def test_a_head_that_was_moved_while_it_had_no_power_stays_where_it_was_put(neck_of, kind):
    neck = neck_of(kind=kind)
    neck.run(0.3)
    neck.servos.reboot(1, boot_s=0.4)
    neck.servos.turn_by_hand(1, 50)
    neck.run(1.2)
    assert neck.servos.state()["torque"] == 1
    assert neck.servos.motion(since=0.32).angles_deg == pytest.approx(50, abs=0.3)


@both_protocols
def test_a_reboot_too_quick_to_miss_a_tick_is_noticed_and_never_frees_the_speed(neck_of, kind):
    neck = neck_of(kind=kind, settings=["head.pan.max_speed_deg_s=60"])
    neck.look(30)
    neck.run(0.5)
    neck.servos.reboot(1, boot_s=0)
    neck.run(1.8)
    assert neck.angle_deg() == pytest.approx(30, abs=0.6)
    assert neck.servos.motion().top_speed_deg_s <= 60


def test_the_watchdog_stops_the_servo_when_the_daemon_hangs(neck_of):
    neck = neck_of()
    neck.look(60)
    neck.run(0.4)
    neck.pause(0.3)
    assert neck.servos.state()["watchdog"] == -1
    woken_t = neck.now
    neck.run(0.06)
    assert neck.servos.motion(since=woken_t).top_speed_deg_s < 30
    neck.run(1.2)
    assert neck.angle_deg() == pytest.approx(60, abs=0.5)


@both_protocols
def test_gives_way_to_an_obstacle_while_the_other_axis_and_the_way_back_stay_free(neck_of, kind):
    neck = neck_of(kind=kind)
    neck.servos.wall(1, high_deg=20)
    neck.look(70, 20)
    neck.run(4)
    assert neck.head.faults() == ("the pan servo (id 1) is blocked",)
    assert neck.angle_deg(2) == pytest.approx(20, abs=0.5)
    forces = neck.servos.motion().forces
    assert np.mean(forces > 0.6) < 0.02
    assert forces.mean() < 0.15
    neck.look(0)
    neck.run(0.9)
    assert neck.angle_deg() == pytest.approx(0, abs=0.6)


def test_a_hot_servo_is_reported_and_a_hotter_one_rests_without_dropping_the_head(neck_of):
    neck = neck_of()
    neck.servos.heat(2, 63)
    neck.look(0, 10)
    neck.run(1)
    assert neck.head.faults() == ("the tilt servo (id 2) is hot (63 °C)",)
    neck.servos.heat(2, 68)
    neck.run(0.5)
    neck.look(20, -10)
    neck.run(1)
    assert (neck.angle_deg(1), neck.angle_deg(2)) == pytest.approx((20, 10), abs=0.5)
    assert neck.servos.state(2)["torque"] == 1
    neck.servos.heat(2, 55)
    neck.run(1.3)
    assert neck.angle_deg(2) == pytest.approx(-10, abs=0.5)


def test_an_overheated_servo_is_not_revived_until_it_has_cooled(neck_of):
    neck = neck_of({"drive_mode": 0x08}, {})
    neck.run(0.2)
    neck.servos.inject("heat")
    neck.servos.heat(1, 66)
    neck.run(3)
    assert (neck.servos.state()["reboots"], neck.servos.state()["torque"]) == (0, 0)


def test_a_servo_that_keeps_overloading_rests_longer_each_time(neck_of):
    neck, rests_s = neck_of({}, kind="AX-12A", settings=["head.tilt=false"]), []
    neck.run(0.2)
    for _ in range(3):
        neck.servos.inject("overload")
        start_t = neck.now
        assert neck.run(10, until=lambda: neck.servos.state()["torque_limit"])
        rests_s.append(neck.now - start_t)
    assert rests_s[2] > 1.5 * rests_s[1] > 2.25 * rests_s[0]


def test_an_alarm_that_leaves_the_motor_on_is_reported_and_costs_no_reboot(neck_of):
    neck = neck_of()
    neck.servos.inject("voltage")
    neck.look(20)
    neck.run(1.5)
    assert neck.head.faults() == ("the pan servo (id 1) has the wrong supply voltage",)
    assert (neck.servos.state()["reboots"], neck.angle_deg()) == pytest.approx((0, 20), abs=0.4)


@pytest.mark.parametrize("kind", ["XL430", "MX-28", "MX-12W"])
def test_an_acceleration_that_was_left_behind_is_cleared_and_each_models_unit_of_speed_is_known(neck_of, kind):
    neck = neck_of({"acceleration": 5}, {}, kind=kind, settings=["head.pan.max_speed_deg_s=60"])
    neck.run(0.2)
    rpm = {"XL430": 0.229, "MX-28": 0.114, "MX-12W": 0.916}[kind]
    assert neck.servos.state()["acceleration"] == 0
    assert 54 < 6 * rpm * neck.servos.state()["speed"] <= 60


@pytest.mark.parametrize("limp", [False, True])
def test_parks_gently(neck_of, monkeypatch, limp):
    neck = neck_of({"angle_deg": 50}, {}, settings=["head.tilt.park_deg=-20", f"head.limp_on_exit={limp}".lower()])
    monkeypatch.setattr(gliding, "time", SimpleNamespace(sleep=neck.pause))
    neck.look(50)
    neck.run(0.3)
    list(gliding.ticks_of(gliding.parking(neck.loop, neck.now), neck.loop, lambda: neck.now))
    neck.close()
    assert (neck.angle_deg(1), neck.angle_deg(2)) == pytest.approx((0, -20), abs=0.5)
    assert neck.servos.motion().top_speed_deg_s < 80
    assert (neck.servos.state(2)["torque"], neck.servos.state(2)["watchdog"]) == (not limp, 0)


@pytest.mark.parametrize(
    ("servo", "setting", "words"),
    [
        ({"id": 5}, None, "the pan servo (id 1) does not answer on"),
        ({}, "head.baud=57600", "at 57600 baud"),
        ({"model": 350}, None, "model number 350"),
        ({"firmware": 37}, None, "firmware 37, which has no bus watchdog"),
        ({"operating_mode": 1}, None, "set it to position"),
        ({"kind": "AX-12A", "max_position": 0}, None, "set it to position"),
        ({"kind": "AX-12A"}, "head.pan.center_ticks=2048", "center_ticks is 2048, but this AX-12A goes from 0 to 1023"),
        ({}, "head.tilt.id=1", "both have the id 1"),
    ],
)
def test_a_servo_that_cannot_be_driven_safely_is_refused(neck_of, servo, setting, words):
    with pytest.raises(AttentiondError) as error:
        neck_of(servo, {}, settings=filter(None, [setting]))
    assert words in str(error.value)


def test_a_service_waits_for_servos_that_have_no_power_yet(neck_of):
    neck = neck_of({"id": 1}, {}, wait=True)
    neck.servos.unplug()
    neck.run(0.3)
    assert "there is no such device" in neck.head.faults()[0]
    neck.servos.heal()
    assert neck.run(1, until=lambda: neck.gaze and not neck.head.faults())
