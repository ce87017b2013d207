"""The settings, with their defaults and limits."""

import ipaddress
import re
import socket
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, SecretStr, create_model, field_validator, model_validator

from edge.common.axes import Profile, Way
from edge.common.errors import InputError
from edge.dialog.policy import Policy
from edge.dialog.repertoire import Repertoire, load_repertoire
from edge.dialog.safety import SAFE_RESPONSES
from edge.dialog.speech import Speech
from edge.dialog.types import Mode
from edge.modalities.words.types import Risk
from firmware_bridge.source import Choice, Section, Source, Text, from_text
from firmware_bridge.sources.table import SOURCES
from firmware_bridge.stream import Device, Equipment, Signal

_HOST_AND_PORT = r"([A-Za-z0-9_.-]+|\[[0-9A-Fa-f:]+\])(:\d{1,5})?"
Port = Annotated[int, Field(ge=1, le=65535)]


class Window(Section):
    length_s: float = Field(default=20.0, ge=10, le=300)
    hop_s: float = Field(default=5.0, ge=0.25, le=300)

    @model_validator(mode="after")
    def _leaves_nothing_out(self) -> Self:
        if self.hop_s > self.length_s:
            raise ValueError("hop_s is longer than length_s, which skips signal. Shorten it")
        return self


class Pulse(Section):
    polarity: Annotated[Way, Choice] = "auto"


class BaselineSettings(Section):
    seconds: float = Field(default=60.0, gt=0, le=1800)


class BundleSettings(Section):
    path: Text = "starter"
    dir: Path | None = None
    learns: bool = True


class Words(Section):
    encoder: Text | None = None
    concepts: Path | None = None
    needs: bool = True
    causes: bool = True


class Empathy(Section):
    policy: Annotated[Policy | None, Choice] = None
    bank: Path | None = None
    faces: Path | None = None
    safe_response: Speech = SAFE_RESPONSES["self_harm"]
    abuse_response: Speech = SAFE_RESPONSES["abuse"]
    other_at_risk_response: Speech = SAFE_RESPONSES["other_at_risk"]
    medical_response: Speech = SAFE_RESPONSES["medical"]

    @property
    def safe_responses(self) -> dict[Risk, str]:
        return {
            "self_harm": self.safe_response,
            "abuse": self.abuse_response,
            "other_at_risk": self.other_at_risk_response,
            "medical": self.medical_response,
        }


class Dialog(Section):
    mode: Annotated[Mode | None, Choice] = None
    """By default, the script's own."""
    script: Path | None = None


class Llm(Section):
    url: Text | None = None
    model: Text = "default"
    api_key: SecretStr | None = None
    api_key_file: Path | None = None
    deadline_s: float = Field(default=3.0, gt=0, le=30)

    @field_validator("url")
    @classmethod
    def _is_an_endpoint(cls, url: str | None) -> str | None:
        if url is None:
            return None
        if not re.fullmatch(rf"https?://{_HOST_AND_PORT}(/[\w./~%-]*)?", url, re.ASCII):
            raise ValueError(
                "it is not an address like http://127.0.0.1:8080/v1. Give it with no query, and "
                "any key as llm.api_key"
            )
        _ = urlsplit(url).port  # Raises if it is out of range.
        return url


def _is_wide(bind: str) -> bool:
    try:
        return not ipaddress.ip_address(bind).is_loopback
    except ValueError:
        raise ValueError("bind is not an IP address. Use one such as 127.0.0.1") from None


class Mqtt(Section):
    host: Annotated[str, Field(pattern=r"^[A-Za-z0-9_.:-]{1,253}$")] | None = None
    port: Port = 1883
    ws_port: Port | None = None
    ws_origins: tuple[str, ...] = ()
    bind: str = "127.0.0.1"
    username: Text | None = None
    password: SecretStr | None = None
    password_file: Path | None = None
    tls: bool | None = None
    ca_file: Path | None = None
    cert_file: Path | None = None
    key_file: Path | None = None

    @field_validator("ws_origins", mode="before")
    @classmethod
    def _are_origins(cls, value: object) -> object:
        listed = from_text(value)
        if not isinstance(listed, list | tuple):
            return listed
        origins = [str(origin).strip().rstrip("/").lower() for origin in listed]
        if not all(re.fullmatch(rf"https?://{_HOST_AND_PORT}", origin) for origin in origins):
            raise ValueError("list each page's origin with no path, as in http://localhost:5173")
        return origins

    @field_validator("host")
    @classmethod
    def _has_no_port(cls, host: str | None) -> str | None:
        if host and host.count(":") == 1:
            raise ValueError("it holds a port. Give the name alone, and the port as mqtt.port")
        return host

    @model_validator(mode="after")
    def _is_private(self) -> Self:
        has_password = bool(self.password or self.password_file)
        if has_password and not self.username:
            raise ValueError("there is a password but no username. Set username")
        if _is_wide(self.bind) and not has_password:
            raise ValueError(
                f"bind = {self.bind} would let anyone on the network read the participant's "
                "emotions. Set username and password (or password_file), or remove bind"
            )
        if (self.ca_file or self.cert_file or self.key_file) and not self.uses_tls:
            raise ValueError("certificates are given but tls is off. Set tls = true")
        if not self.host and bool(self.cert_file) != bool(self.key_file):
            raise ValueError("a certificate goes with its key. Set cert_file and key_file")
        if self.ws_port == self.port:
            raise ValueError("ws_port and port are the same. Change one")
        return self

    @property
    def uses_tls(self) -> bool:
        """Unless `tls` says, whenever the broker is beyond this computer or open to others."""
        if self.tls is not None:
            return self.tls
        try:
            return _is_wide(self.host or self.bind)
        except ValueError:  # A name, which is not looked up: the answer could change.
            return str(self.host).lower().removesuffix(".") != "localhost"


class Console(Section):
    port: Port = 8750
    bind: str = "127.0.0.1"
    password: SecretStr | None = None
    password_file: Path | None = None
    cert_file: Path | None = None
    key_file: Path | None = None
    vrm: Path | None = None
    lines: Path | None = None

    @model_validator(mode="after")
    def _is_private(self) -> Self:
        if _is_wide(self.bind) and not (self.password or self.password_file):
            raise ValueError(
                f"bind = {self.bind} would let anyone on the network read the participant's "
                "emotions. Set password (or password_file), or remove bind"
            )
        if bool(self.cert_file) != bool(self.key_file):
            raise ValueError("HTTPS needs a certificate and its key. Set cert_file and key_file")
        return self

    @property
    def uses_tls(self) -> bool:
        return _is_wide(self.bind) or self.cert_file is not None


class Voice(Section):
    input: Text | None = None
    output: Text | None = None
    push_to_talk: bool = False
    pause_s: float = Field(default=0.6, ge=0.3, le=10)
    recogniser: Annotated[Literal["moonshine-base", "moonshine-tiny"], Choice] = "moonshine-base"
    speaker: Annotated[Literal["ljspeech", "john"], Choice] = "ljspeech"
    models_dir: Path | None = None
    audio_dir: Path | None = None

    @model_validator(mode="after")
    def _can_be_heard(self) -> Self:
        if self.output and is_sound_file(self.output) and self.output[-4:].lower() != ".wav":
            raise ValueError("output can only be written as WAV. End its name with .wav")
        return self


def is_sound_file(name: str) -> bool:
    """Whether voice.input or voice.output names a file, and not a device."""
    return Path(name).suffix.lower() in (".wav", ".flac", ".ogg", ".oga", ".opus", ".mp3")


class Recording(Section):
    dir: Path | None = None


def _host_name() -> str:
    return re.sub(r"[^A-Za-z0-9_.-]", "-", socket.gethostname())[:64] or "affectd"


if TYPE_CHECKING:
    from firmware_bridge.sources.lsl import Lsl

    class _SourceSections(Section):
        lsl: Lsl = Lsl()

else:
    _SourceSections = create_model(
        "Sources", __base__=Section, **{name: (kind, kind()) for name, kind in SOURCES.items()}
    )


class Config(_SourceSections):
    device_id: str = Field(default_factory=_host_name)
    profile: Annotated[Profile, Choice] = "default"
    window: Window = Window()
    ppg: Pulse = Pulse()
    baseline: BaselineSettings = BaselineSettings()
    model: BundleSettings = BundleSettings()
    words: Words = Words()
    empathy: Empathy = Empathy()
    dialog: Dialog = Dialog()
    llm: Llm = Llm()
    mqtt: Mqtt = Mqtt()
    console: Console = Console()
    voice: Voice = Voice()
    recording: Recording = Recording()

    @field_validator("device_id")
    @classmethod
    def _fits_a_topic(cls, device_id: str) -> str:
        if not re.fullmatch(r"[A-Za-z0-9_.-]{1,64}", device_id):
            raise ValueError("it is part of every topic. Use 1 to 64 letters, digits, _ . or -")
        return device_id

    @model_validator(mode="after")
    def _has_one_source_of_each_signal(self) -> Self:
        for signal in self.signals:
            if (
                len(givers := [n for n, its in self.configured.items() if signal in its.signals])
                > 1
            ):
                raise ValueError(
                    f"[{'] and ['.join(givers)}] each give {signal}, which can come from only one "
                    "device. Leave out all but one"
                )
        return self

    def way_of(self, signal: Signal) -> Way:
        return self.ppg.polarity if signal == "ppg" else "auto"

    @property
    def policy(self) -> Policy:
        return self.empathy.policy or ("mirror" if self.profile == "paper" else "compassionate")

    def repertoire(self) -> Repertoire:
        """Reads the files that the settings name."""
        return load_repertoire(self.empathy.bank, self.dialog.script, self.empathy.faces)

    @property
    def sources(self) -> dict[Device, Source]:
        """The settings of each device. Some are there even if they are not configured."""
        return dict(its for name in SOURCES for its in getattr(self, name).devices(name).items())

    @property
    def devices(self) -> dict[Device, Equipment]:
        """Every kind that there is a source for, whether or not it is configured."""
        return {name: source.equipment for name, source in self.sources.items()}

    @property
    def configured(self) -> dict[Device, Equipment]:
        """The devices that are configured."""
        return {name: its for name, its in self.devices.items() if its.board}

    @property
    def signals(self) -> list[Signal]:
        """Those that the configured devices give."""
        return [signal for its in self.configured.values() for signal in its.signals]

    @property
    def device_keys(self) -> str:
        """What to set so as to have a device, for a message."""
        keys = (
            f"{name}.port" if "port" in kind.model_fields else f"[{name}]"
            for name, kind in SOURCES.items()
        )
        return " or ".join(keys)

    def device_of(self, signal: Signal) -> Device | None:
        """The configured device that gives it, or else the first that could."""
        able = {name: its for name, its in self.devices.items() if signal in its.signals}
        return min(able, key=lambda name: able[name].board is None, default=None)

    @property
    def mains_hz(self) -> float:
        """As a configured source has it, or else the first source that has such a key."""
        sources = sorted(self.sources.values(), key=lambda source: not source.equipment.board)
        return next(float(its.mains_hz) for its in sources if hasattr(its, "mains_hz"))

    @property
    def listed_sites(self) -> tuple[str, ...] | None:
        """The EEG's sites if the user has listed them, for a recording that names none."""
        return getattr(self.sources[self.device_of("eeg") or ""], "channels", None)

    @property
    def topic_prefix(self) -> str:
        return f"affectd/v1/{self.device_id}/"


if _taken := SOURCES.keys() & {*Config.__annotations__, *vars(Config)}:
    raise InputError(f"The source {_taken.pop()} has a setting's name. Rename or uninstall it.")
