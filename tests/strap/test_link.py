"""The driver and the real bleak, against an emulated BlueZ."""

import json

import pytest

from edge.common.errors import InputError
from edge.config.loading import load_config
from firmware_bridge.sources.strap import driver
from firmware_bridge.sources.strap.driver import StrapDriver
from tests import live
from tests.live import wait_until
from tests.sources.kit import listening
from tests.strap.bluez import ADDRESS, Bluez, Peripheral, measurement


def intervals_ms(heard):
    return [value for block in heard.blocks("ppg") for value in block.values[:, 0] if value > 0]


def test_it_is_waited_for_read_missed_and_picked_up_again(monkeypatch):
    monkeypatch.setattr(driver, "_SCAN_S", 0.3)
    strap, other = Peripheral(is_in_range=False), Peripheral("11:22:33:44:55:66")
    with Bluez(other, strap) as bluez:
        with listening(StrapDriver(ADDRESS)) as heard:
            assert "is not in reach" in heard.wait_for_problem("strap")
            for count, ticks in enumerate([1024, 512], 1):
                strap.is_in_range = True
                wait_until(lambda: strap.is_notifying)
                bluez.notify(strap, b"\x10")
                bluez.notify(strap, measurement(ticks, energy_kj=7, is_wide=True))
                wait_until(lambda count=count: len(intervals_ms(heard)) == count)
                if count == 1:
                    bluez.walk_off(strap)
                    wait_until(lambda: "is down" in (heard.states("strap")[-1].problem or ""))
        assert not strap.is_connected

    assert intervals_ms(heard) == [1000, 500]
    assert (strap.connections, other.connections) == (2, 0)


def test_a_link_that_a_killed_daemon_left_is_taken_over_and_a_low_battery_is_told():
    strap = Peripheral(is_connected=True, battery_percent=9)
    with Bluez(strap) as bluez, listening(StrapDriver(ADDRESS)) as heard:
        wait_until(lambda: strap.is_notifying)
        bluez.notify(strap, measurement(1024))

        assert "The battery is low (9%)" in heard.wait_for_problem("strap")
        assert heard.states("strap")[-1].link == "streaming"


def test_a_sensor_with_no_intervals_is_refused():
    with Bluez(strap := Peripheral()) as bluez, listening(StrapDriver(ADDRESS)) as heard:
        wait_until(lambda: strap.is_notifying)
        for _ in range(21):
            bluez.notify(strap, measurement(bpm=70))

        assert "not the intervals" in heard.wait_for_problem("strap")


@pytest.mark.parametrize(
    ("bluez", "said"),
    [
        (Bluez(Peripheral(is_strap=False)), "is no heart-rate strap"),
        (Bluez(is_powered=False), "No powered Bluetooth adapters"),
    ],
)
def test_what_keeps_it_from_connecting_is_said(bluez, said):
    with bluez, listening(StrapDriver(ADDRESS)) as heard:
        assert said in heard.wait_for_problem("strap")


def test_with_no_bluetooth_service_the_daemon_runs_on_and_says_so(lab):
    lab.daemon(strap__address=ADDRESS.lower())
    listener = lab.listener()

    health = listener.wait("health", lambda its: its["devices"]["strap"]["problem"], live.START_S)
    assert "Install bluez" in health["devices"]["strap"]["problem"]
    done = live.affectd("doctor", "--json", **lab.settings, strap__address=ADDRESS)
    checks = {its["check"]: its["status"] for its in json.loads(done.stdout)["checks"]}
    assert checks["strap link"] == "fault"


def test_the_config_refuses_a_name_and_a_second_pulse():
    with pytest.raises(InputError, match="affectd init finds it"):
        load_config(strap={"address": "Polar H10"})
    with pytest.raises(InputError, match=r"\[shimmer\] and \[strap\] each give ppg"):
        load_config(strap={"address": ADDRESS}, shimmer={"port": "a"})
