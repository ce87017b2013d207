from firmware_bridge.emulation.faults import parse_fault
from firmware_bridge.emulation.participant import REST, simulate
from firmware_bridge.emulation.rig import Rig
from tests import live
from tests.conftest import require


class Lab:
    """A daemon's surroundings. Everything that is started here is stopped after the test."""

    def __init__(self, folder, stack):
        self.folder, self.port, self.enter = folder, live.free_port(), stack.enter_context
        self.settings = {"device_id": "test", "mqtt__port": self.port, "window__hop_s": 0.5}

    def mosquitto(self, lines="allow_anonymous true"):
        require(live.MOSQUITTO, "Mosquitto")
        self.settings["mqtt__host"] = "127.0.0.1"
        return self.enter(live.mosquitto(self.port, lines))

    def devices(self):
        self.rig = self.enter(Rig(simulate(lambda _: REST), self.folder))
        self.settings |= {
            "eeg__port": self.folder / "cyton*",
            "shimmer__port": self.folder / "shimmer3*",
            "baseline__seconds": 20,
            "model__path": "demo",
        }

    def inject(self, *faults):
        for fault in faults:
            self.rig.inject(parse_fault(fault))

    def record(self, folder=None):
        self.settings["recording__dir"] = folder or self.folder / "sessions"

    def sessions(self):
        return sorted(self.settings["recording__dir"].glob("*.sqlite"), key=lambda p: p.stem[-1])

    def daemon(self, **settings):
        return self.enter(live.start("run", **self.settings | settings))

    def listener(self, **options):
        return self.enter(live.Listener(self.port, **options))
