"""All the checks, in order, and the choice between the ports and a running daemon."""

import contextlib
import logging
import time
from dataclasses import replace
from typing import Self

from edge.affect.bundle import load_bundle, locate
from edge.affect.recipe import RECIPES
from edge.config.settings import Config
from edge.doctor import clock, content, folders, overhear, quality
from edge.doctor.broker import BrokerCheck
from edge.doctor.devices import check_devices
from edge.doctor.finding import Finding, Outcome, attempt
from edge.doctor.host import Host
from edge.doctor.meter import WINDOW_S
from edge.doctor.observation import Observation, Source
from edge.doctor.ports import check_ports
from edge.doctor.report import Report
from edge.doctor.sensors import Sensors
from edge.dsp.jit import cache_dir
from edge.wire.client import DaemonClient

GUI_LIMIT_KOHM = 750.0
"""Where OpenBCI's GUI stops showing green. It suits dry electrodes."""

log = logging.getLogger(__name__)


class Examination:
    """Making one runs the checks that open no device. Entering it opens the devices."""

    def __init__(
        self,
        config: Config,
        host: Host,
        *,
        wants_quality: bool = True,
        wants_impedance: bool = True,
        most_kohm: float = GUI_LIMIT_KOHM,
    ) -> None:
        self._config, self._host, self._most_kohm = config, host, most_kohm
        self._wants_quality = wants_quality
        self._wants_impedance = wants_quality and wants_impedance
        self._recipe = RECIPES["default"]
        broker = BrokerCheck(config)
        self._fixed = [
            attempt("bundle", self._bundle),
            attempt("dialog", lambda: content.check_dialog(config)),
            attempt("words", lambda: content.check_words(config)),
            attempt("language model", lambda: content.check_llm(config)),
            attempt("disk", lambda: folders.check_recording(config.recording.dir)),
            attempt("cache", lambda: folders.check_cache(cache_dir())),
            attempt("clock", self._clock),
            attempt("broker", broker.run),
        ]
        self.has_daemon = broker.found_daemon
        self._ports = check_ports(config, host)
        self._links: list[Finding] = []
        self._source: Source | None = None
        self._opening: Finding | None = None
        self._has_passed = False
        self._cleanup = contextlib.ExitStack()

    @property
    def first_checks(self) -> list[Finding]:
        return [*self._fixed, *self._ports]

    def load_kernels(self) -> None:
        if self._wants_quality and self._config.signals and not self.has_daemon:
            log.info("Loading the kernels. The first time compiles them, which takes a while.")
            self._recipe.extractor(WINDOW_S["ppg"], self._config.mains_hz).warm_up()

    def __enter__(self) -> Self:
        self._opening = attempt("daemon" if self.has_daemon else "devices", self._open)
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def measure_again(self) -> None:
        if isinstance(self._source, Sensors):
            self._source.measure_again()

    def report(self) -> Report:
        assert self._opening
        seen = self._source.observe() if self._source else Observation(is_complete=True)
        links = check_devices(seen)
        if links != self._links:  # A device may have been plugged in or bound meanwhile.
            self._links, self._ports = links, check_ports(self._config, self._host)
        opening = self._opening
        if seen.problem:
            opening = replace(opening, status="warning", message=seen.problem)
        checks = [*self.first_checks, opening, *map(self._unless_explained, links)]
        channels = quality.judge_channels(seen, self._most_kohm)
        signals = quality.check_signals(seen, channels)
        self._has_passed |= seen.is_complete
        return Report(checks, signals, channels, seen.activity, self._has_passed)

    def _bundle(self) -> Outcome:
        bundle = load_bundle(locate(self._config.model.path))
        self._recipe = bundle.recipe  # It decides how the daemon would clean the signals.
        return content.check_bundle(bundle, self._config)

    def _clock(self) -> Outcome:
        uses_tls = self._config.mqtt.uses_tls
        return clock.check_clock(time.time(), clock.is_synchronised(), uses_tls=uses_tls)

    def _open(self) -> Outcome:
        config, enter = self._config, self._cleanup.enter_context
        if self.has_daemon:
            subscriber = enter(DaemonClient(config, *overhear.TOPICS))
            self._source = overhear.DaemonObserver(subscriber, wants_quality=self._wants_quality)
            return "ok", (
                f"{config.device_id} is online and holds the ports, so what follows is from its "
                "health messages. Stop it to measure impedance."
            )
        if not config.signals:
            return "fault", "None is set. Give --config, with eeg.port, shimmer.port or both."
        self._source = enter(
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
        causes = (f"{device} port", f"{device} permission")
        if finding.status == "fault" and any(
            port.status == "fault" and port.check in causes for port in self._ports
        ):
            return Finding(finding.check, "not checked", "Its port cannot be opened.")
        return finding
