"""This computer: what the daemon loads, its folders, its clock and its broker.

Checking them creates and publishes nothing.
"""

import ctypes
import logging
import os
import shutil
import time
from pathlib import Path

from edge.affect.bundle import Bundle
from edge.common.axes import AXES
from edge.common.errors import AffectdError
from edge.common.ports import is_free
from edge.config.settings import Config, Mqtt
from edge.daemon.llm import LanguageModel
from edge.dialog.repertoire import language_warning, load_repertoire
from edge.engine.reading_words import reader_for
from edge.wire.client import DaemonClient
from edge.wire.mqtt import ClientFactory, host_of
from firmware_bridge.source import Outcome

log = logging.getLogger(__name__)

_LLM_LOADING_S = 120.0
_BYTES_PER_HOUR = 100e6
_LEAST_HOURS, _AMPLE_HOURS = 1, 10
_PLAUSIBLE_YEARS = range(2026, 2060)
_TIME_ERROR = 5
_TIMEX_BYTES = 512  # More than struct timex on any Linux. All zero, it asks and changes nothing.


def check_bundle(bundle: Bundle, config: Config) -> Outcome:
    bundle.check_fit(config.window.length_s, config.signals)
    # A forest for a sensor that is left out gives nothing.
    usable = [key for key in bundle.forests if key[0] in config.signals or not config.signals]
    sources = {axis: [signal for signal, its in usable if its == axis] for axis in AXES}
    axes = "; ".join(
        f"{axis} from {', '.join(signals)}" if signals else f"no {axis}"
        for axis, signals in sources.items()
    )
    if bundle.synthetic:
        return "warning", (
            f"{bundle.id}: {axes}. It knows only simulated people. For a participant, set "
            "model.path to starter or to your own bundle."
        )
    return "ok", f"{bundle.id}: {axes}."


def check_dialog(config: Config) -> Outcome:
    repertoire = config.repertoire()
    n_lines = sum(len(replies.lines) for replies in repertoire.bank.replies)
    n_topics = len(repertoire.script.topics)
    if warning := language_warning(repertoire, config.empathy.safe_responses):
        return "warning", warning
    return "ok", f"The bank has {n_lines} lines, and the script has {n_topics} topics."


def check_words(config: Config) -> Outcome:
    reader = reader_for(config.words, load_repertoire().bank)
    script = load_repertoire(script=config.dialog.script).script
    asked = " ".join(its.text for topic in script.topics[:2] for its in topic.questions[:3])
    if script.is_english and reader.read(asked).valence.doubt == "not_english":
        return "warning", (
            "The script's questions do not seem to be in English, but it names no other language, "
            'so no answer would be understood. Begin it with a line such as language = "de".'
        )
    steps = reader.read("I am glad to be here.").steps
    return "ok", f"Words are read by: {', '.join(steps)}."


def check_llm(config: Config) -> Outcome:
    if not config.llm.url:
        return "ok", "None is set, so replies come from the bank."
    log.info("Greeting the language model, which may first have to load.")
    problem = LanguageModel(config.llm).problem(_LLM_LOADING_S)
    return ("warning", problem) if problem else ("ok", f"{config.llm.url} answers in time.")


def check_recording(folder: Path | None) -> Outcome:
    if folder is None:
        return "ok", "Recording is off. Set recording.dir to keep sessions."
    if obstacle := _obstacle(folder):
        return "fault", (
            f"Cannot record to {folder}: {obstacle}. Set recording.dir to a folder that this user "
            "may write to."
        )
    return judge_room(folder, shutil.disk_usage(_nearest(folder)).free)


def judge_room(folder: Path, free_bytes: int) -> Outcome:
    hours = free_bytes / _BYTES_PER_HOUR
    found = (
        f"Recording is on, to {folder}: {free_bytes / 1e9:.2f} GB free, about "
        f"{hours:.{int(hours < _AMPLE_HOURS)}f} hours."
    )
    if hours >= _AMPLE_HOURS:
        return "ok", found
    return "fault" if hours < _LEAST_HOURS else "warning", f"{found} Move old sessions away."


def check_cache(folder: Path) -> Outcome:
    if obstacle := _obstacle(folder):
        return "warning", (
            f"Cannot keep compiled code in {folder}: {obstacle}. Starts may be slow. Set "
            "CACHE_DIRECTORY to a folder that this user may write to."
        )
    return "ok", f"Compiled code is kept in {folder}."


def _nearest(folder: Path) -> Path:
    """The folder, or what it would be created in. Path.exists would raise on a closed parent."""
    return next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))


def _obstacle(folder: Path) -> str | None:
    nearest = _nearest(folder)
    if not nearest.is_dir():
        return f"{nearest} is not a folder"
    if not os.access(nearest, os.W_OK | os.X_OK, effective_ids=True):
        return f"{nearest} is not writable"
    return None


def is_synchronised() -> bool | None:
    """The kernel's own view, by adjtimex(2); None where that cannot be asked."""
    adjtimex = getattr(ctypes.CDLL(None), "adjtimex", None)
    state: int = adjtimex(ctypes.create_string_buffer(_TIMEX_BYTES)) if adjtimex else -1
    return None if state < 0 else state != _TIME_ERROR


def check_clock(now_s: float, synchronised: bool | None, *, uses_tls: bool) -> Outcome:
    now = time.gmtime(now_s)
    date = time.strftime("%Y-%m-%d %H:%M UTC", now)
    advice = (
        f"Only file names{', certificates' if uses_tls else ''} and the time field depend on it. "
        "With a network, run sudo timedatectl set-ntp true; without, sudo date -s 'DATE TIME'"
    )
    if now.tm_year not in _PLAUSIBLE_YEARS:
        return "warning", f"{date} cannot be right. {advice}"
    if synchronised is None:
        return "not checked", f"{date}; the system does not say whether that is synchronised."
    if synchronised:
        return "ok", f"{date}, synchronised."
    return "warning", f"{date}, not synchronised. {advice}"


class BrokerCheck:
    def __init__(self, config: Config) -> None:
        self._config = config
        self.found_daemon = False
        """Whether one with this device_id says that it is online."""

    def run(self) -> Outcome:
        mqtt = self._config.mqtt
        ClientFactory(mqtt)  # Reads the password and the certificates.
        if not mqtt.host:
            return self._embedded(mqtt)
        self.found_daemon = _is_daemon_online(self._config)
        who = f"the account {mqtt.username}" if mqtt.username else "us without an account"
        return "ok", f"{mqtt.host}:{mqtt.port} accepts {who}{_over(mqtt)}."

    def _embedded(self, mqtt: Mqtt) -> Outcome:
        if is_free(mqtt.bind, mqtt.port, "mqtt.port"):
            if mqtt.ws_port and not is_free(mqtt.bind, mqtt.ws_port, "mqtt.ws_port"):
                return "fault", f"Port {mqtt.ws_port} is in use. Change mqtt.ws_port."
            return "ok", f"The embedded broker can listen on {mqtt.bind}:{mqtt.port}{_over(mqtt)}."
        try:
            self.found_daemon = _is_daemon_online(self._config)
        except AffectdError:
            self.found_daemon = False
        if self.found_daemon:
            return "ok", f"The daemon's broker answers at {host_of(mqtt)}:{mqtt.port}{_over(mqtt)}."
        return "fault", (
            f"The embedded broker's port, {mqtt.port}, is in use. If that is a broker, set "
            f'mqtt.host = "{host_of(mqtt)}" to use it; otherwise change mqtt.port.'
        )


def _over(mqtt: Mqtt) -> str:
    return ", over TLS" if mqtt.uses_tls else ""


def _is_daemon_online(config: Config) -> bool:
    with DaemonClient(config, "status") as daemon:
        return daemon.is_online()
