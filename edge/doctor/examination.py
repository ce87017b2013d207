"""All the checks, in order, and the choice between the ports and a running daemon."""

import contextlib
import logging
import time
from dataclasses import replace
from typing import Self

from edge.affect.bundle import load_bundle, locate
from edge.affect.recipe import RECIPES
from edge.config.settings import Config
from edge.doctor import computer, overhear
from edge.doctor.findings import Finding, Report, attempt, judge_devices, judge_signals
from edge.doctor.microphone import MicrophoneCheck, from_health
from edge.doctor.sensors import Observation, Sensors
from edge.dsp.jit import cache_dir
from edge.wire.client import DaemonClient
from firmware_bridge.checks import Host
from firmware_bridge.source import Outcome
from firmware_bridge.sources.lsl.library import pylsl

DRY_LIMIT_KOHM = 750.0
"""Where OpenBCI's GUI stops showing green. It suits dry electrodes."""

log = logging.getLogger(__name__)


def check_sources(config: Config, host: Host) -> list[Finding]:
    checks = (check for source in config.sources.values() for check in source.checks(host).items())
    findings = [attempt(*check) for check in checks]
    if config.lsl.outlets:
        findings.append(attempt("lsl outlets", lambda: _check_outlets(config)))
    return findings


def _check_outlets(config: Config) -> Outcome:
    pylsl()
    if config.lsl.words:
        return "warning", "Anyone on this network can read what is said. See lsl.words."
    return "ok", "Anyone on this network can read the signals and estimates, but not the words."


class Examination:
    """Making one runs the checks that open no device. Entering it opens the devices."""

    def __init__(
        self,
        config: Config,
        host: Host,
        *,
        wants_quality: bool = True,
        wants_impedance: bool = True,
        most_kohm: float = DRY_LIMIT_KOHM,
    ) -> None:
        self._config, self._host, self._most_kohm = config, host, most_kohm
        self._wants_quality = wants_quality
        self._wants_impedance = wants_quality and wants_impedance
        self._recipe = RECIPES["default"]
        broker = computer.BrokerCheck(config)
        self._fixed = [
            attempt("bundle", self._bundle),
            attempt("dialog", lambda: computer.check_dialog(config)),
            attempt("words", lambda: computer.check_words(config)),
            attempt("language model", lambda: computer.check_llm(config)),
            attempt("disk", lambda: computer.check_recording(config.recording.dir)),
            attempt("cache", lambda: computer.check_cache(cache_dir())),
            attempt("clock", self._clock),
            attempt("broker", broker.run),
        ]
        self.has_daemon = broker.found_daemon
        # A program could reach a device over the air, and a daemon may be recording that device.
        self._ports = check_sources(config, replace(host, programs="") if self.has_daemon else host)
        self._links: list[Finding] = []
        self._observer: Sensors | overhear.DaemonObserver | None = None
        self._opening: Finding | None = None
        self._microphone: MicrophoneCheck | None = None
        self._has_passed = False
        self._cleanup = contextlib.ExitStack()

    @property
    def first_checks(self) -> list[Finding]:
        return [*self._fixed, *self._ports]

    def load_kernels(self) -> None:
        if self._wants_quality and self._config.signals and not self.has_daemon:
            log.info("Loading the kernels. The first time compiles them, which takes a while.")
            self._recipe.extractor(self._config.window.length_s, self._config.mains_hz).warm_up()

    def __enter__(self) -> Self:
        self._opening = attempt("daemon" if self.has_daemon else "devices", self._open)
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def measure_again(self) -> None:
        if isinstance(self._observer, Sensors):
            self._observer.measure_again()

    def report(self) -> Report:
        assert self._opening
        seen = self._observer.observe() if self._observer else Observation(is_complete=True)
        links = judge_devices(seen, self._config.sources)
        if links != self._links:  # A device may have been plugged in or bound meanwhile.
            self._links, self._ports = links, check_sources(self._config, self._host)
        opening = self._opening
        if seen.problem:
            opening = replace(opening, status="warning", message=seen.problem)
        checks = [*self.first_checks, opening, *map(self._unless_explained, links)]
        signals, channels = judge_signals(seen, self._most_kohm)
        if microphone := self._judge_microphone():
            (signals if microphone.status == "ok" or signals else checks).append(microphone)
        self._has_passed |= seen.is_complete and not (
            self._microphone and self._microphone.is_pending
        )
        return Report(checks, signals, channels, seen.activity, self._has_passed)

    def _judge_microphone(self) -> Finding | None:
        """A running voice holds the card, so it is opened only once there is known to be none."""
        if isinstance(daemon := self._observer, overhear.DaemonObserver):
            if daemon.microphone:
                return from_health(daemon.microphone)
            if not daemon.has_health:
                return None
        if not self._microphone:
            self._microphone = self._cleanup.enter_context(MicrophoneCheck(self._config))
        return self._microphone.finding

    def _bundle(self) -> Outcome:
        bundle = load_bundle(locate(self._config.model.path))
        self._recipe = bundle.recipe  # It decides how the daemon would clean the signals.
        return computer.check_bundle(bundle, self._config)

    def _clock(self) -> Outcome:
        uses_tls = self._config.mqtt.uses_tls
        return computer.check_clock(time.time(), computer.is_synchronised(), uses_tls=uses_tls)

    def _open(self) -> Outcome:
        config, enter = self._config, self._cleanup.enter_context
        if self.has_daemon:
            daemon = enter(DaemonClient(config, *overhear.TOPICS))
            self._observer = overhear.DaemonObserver(
                config, daemon, wants_quality=self._wants_quality
            )
            return "ok", (
                f"{config.device_id} is online and holds the ports, so what follows is from its "
                "health messages. Stop it to measure impedance."
            )
        if not config.signals:
            return "fault", f"None is set. Give --config, with {config.device_keys}."
        self._observer = enter(
            Sensors(
                config,
                self._recipe,
                wants_quality=self._wants_quality,
                wants_impedance=self._wants_impedance,
            )
        )
        return "ok", f"No daemon was found as {config.device_id}, so doctor opens them itself."

    def _unless_explained(self, finding: Finding) -> Finding:
        """A missing or forbidden port is one fault, not two."""
        device = finding.check.split()[0]
        causes = [f"{device} {part}" for part in ("port", "permission", "stream")]
        if finding.status == "fault" and any(
            port.status == "fault" and port.check in causes for port in self._ports
        ):
            return Finding(finding.check, "not checked", "It cannot be opened, as said above.")
        return finding
