"""The section [lsl]: streams of Lab Streaming Layer to read, and whether to offer ours."""

from typing import TYPE_CHECKING, Annotated, Self

from pydantic import BeforeValidator, ValidationInfo, field_validator, model_validator

from firmware_bridge.sites import UNUSED, site_list, site_name
from firmware_bridge.source import Checks, Found, Outcome, Source, SourceSection, Text, from_text
from firmware_bridge.stream import Device, Equipment, Signal, Track
from firmware_bridge.units import conversion

if TYPE_CHECKING:
    from firmware_bridge.checks import Host
    from firmware_bridge.reader import Driver

SIGNALS = {"eeg": "EEG", "ppg": "Pulse", "eda": "Skin"}
_Channel = Annotated[Text, BeforeValidator(lambda its: str(its) if type(its) is int else its)]
"""A label, or a number from 1."""


class Inlet(Source):
    """One signal of one stream. Each is a device, since each comes and goes by itself."""

    signal: Signal
    name: str
    chosen: tuple[str, ...] | None = None
    sites: tuple[str, ...] | None = None
    unit: str | None = None

    @property
    def device(self) -> Device:
        return f"lsl.{self.signal}"

    @property
    def equipment(self) -> Equipment:
        channels: tuple[str, ...] = (self.signal,)
        if self.signal == "eeg":
            channels = self.sites or tuple(site_name(its) or its for its in self.chosen or ())
        return Equipment(f"{SIGNALS[self.signal]} over LSL", (self.signal,), "lsl", channels)

    def driver(self) -> "Driver":
        from firmware_bridge.sources.lsl.driver import LslDriver

        return LslDriver(self)

    def simulated(self) -> list[Track]:
        """A stream's own rate and channels are known only while it runs."""
        from firmware_bridge.emulation.participant import REST, simulate

        sites = [site for site in self.equipment.channels if site != UNUSED]
        sites = sites or [f"ch{n}" for n in range(1, 33)]
        tracks = simulate(lambda _: REST, channels=sites, eeg_rate_hz=500.0)
        return [track for track in tracks if track.stream.signal == self.signal]

    def checks(self, host: "Host") -> Checks:
        from firmware_bridge.sources.lsl.finding import check_stream

        return {f"{self.device} stream": lambda: check_stream(self)}

    def check_battery(self, board: str | None, battery_v: float | None) -> Outcome:
        return "not checked", "LSL does not carry it. Look in the program that sends the stream."


class Lsl(SourceSection):
    eeg: Text | None = None
    eeg_channels: Annotated[tuple[_Channel, ...] | None, BeforeValidator(from_text)] = None
    eeg_sites: Annotated[tuple[str, ...] | None, BeforeValidator(from_text)] = None
    eeg_unit: Text | None = None
    ppg: Text | None = None
    ppg_channel: _Channel | None = None
    eda: Text | None = None
    eda_channel: _Channel | None = None
    eda_unit: Text | None = None
    outlets: bool = False
    words: bool = False

    @field_validator("eeg_sites")
    @classmethod
    def _are_sites(cls, labels: tuple[str, ...] | None) -> tuple[str, ...] | None:
        return None if labels is None else site_list(labels)

    @field_validator("eeg_unit", "eda_unit")
    @classmethod
    def _is_a_unit(cls, unit: str | None, info: ValidationInfo) -> str | None:
        signal = str(info.field_name).removesuffix("_unit")
        if unit and not conversion(signal, unit):
            units = "uV, mV or V" if signal == "eeg" else "uS, nS, S, kOhm or Ohm"
            raise ValueError(f"it is not a unit of this signal. Use one such as {units}")
        return unit

    @model_validator(mode="after")
    def _has_an_effect(self) -> Self:
        for key, value in self:
            if value and (signal := key.partition("_")[0]) in SIGNALS and not getattr(self, signal):
                raise ValueError(f"{key} is set, but no stream is. Set {signal} to its name")
        if self.words and not self.outlets:
            raise ValueError("words are sent through an outlet. Set outlets = true as well")
        return self

    def devices(self, name: str) -> dict[Device, Source]:
        inlets = []
        if self.eeg:
            choice = {"chosen": self.eeg_channels, "sites": self.eeg_sites, "unit": self.eeg_unit}
            inlets.append(Inlet.model_validate({"signal": "eeg", "name": self.eeg} | choice))
        for signal, stream, channel, unit in (
            ("ppg", self.ppg, self.ppg_channel, None),
            ("eda", self.eda, self.eda_channel, self.eda_unit),
        ):
            if stream:
                chosen = (channel,) if channel else None
                inlets.append(Inlet(signal=signal, name=stream, chosen=chosen, unit=unit))
        return {inlet.device: inlet for inlet in inlets}

    @classmethod
    def find(cls, host: "Host", wait_s: float) -> list[Found]:
        from firmware_bridge.sources.lsl.finding import find_streams

        return find_streams(wait_s)
