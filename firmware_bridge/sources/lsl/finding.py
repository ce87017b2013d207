"""The streams on the network: which one a setting names, and what each holds."""

import contextlib
from collections import Counter
from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree

from firmware_bridge.errors import BridgeError
from firmware_bridge.source import Found, Outcome
from firmware_bridge.sources.lsl import SIGNALS, Inlet
from firmware_bridge.sources.lsl.columns import Channel, columns_for, listed, signals_in
from firmware_bridge.sources.lsl.library import OWN_SOURCE, pylsl
from firmware_bridge.units import lsl_unit

ANSWER_S = 3.0
_LISTEN_S = 1.0
"""Waited for in full, so that a second stream of the same name is noticed."""


def resolve(inlet: Inlet, host: str | None = None) -> Any:
    """The one stream that it names, on `host` if that is given. Any other is another person's."""
    streams = _numeric_streams(_LISTEN_S)
    matches = [info for info in streams if inlet.name in _names(info)] or [
        info for info in streams if info.type().lower() == inlet.name.lower() and not _is_own(info)
    ]
    near = [info for info in matches if host in (None, info.hostname())]
    if len(near) == 1:
        return near[0]
    if near:
        raise BridgeError(
            f"{len(near)} streams match {inlet.name}. Stop the others, or set {inlet.device} to "
            f"one of: {listed(sorted(_own_name(info, streams) for info in near))}."
        )
    if matches:
        raise BridgeError(
            f"{inlet.name} has gone from {host}. The one on {matches[0].hostname()} may be another "
            "person's, so it is not read. Start the stream again, or restart affectd to change."
        )
    others = sorted(info.name() for info in streams if not _is_own(info))
    raise BridgeError(
        f"There is no LSL stream {inlet.name}. Start the program that sends it, "
        + (f"or set {inlet.device} to one of: {listed(others)}." if others else "")
        + ("" if others else "and check that no firewall lies between.")
    )


@contextlib.contextmanager
def losing(name: str) -> Iterator[None]:
    errors = pylsl().util
    try:
        yield
    except errors.LostError:
        raise BridgeError(f"The LSL stream {name} has gone. Start its program again.") from None
    except errors.TimeoutError:
        raise BridgeError(
            f"The LSL stream {name} is seen, but does not answer. Open the ports 16571 to 16604, "
            "TCP and UDP, in its computer's firewall."
        ) from None


def channels_of(opened: Any) -> list[Channel]:
    """Only an inlet is told the full description."""
    info = opened.info(ANSWER_S)
    try:
        nodes = ElementTree.fromstring(info.as_xml()).findall("desc/channels/channel")
    except ElementTree.ParseError:
        nodes = []
    if len(nodes) != info.channel_count():
        return [Channel("", info.type(), "")] * int(info.channel_count())
    texts = (
        [node.findtext(tag, "").strip() for tag in ("label", "type", "unit")] for node in nodes
    )
    return [
        Channel(label, kind or info.type(), lsl_unit(unit, kind or info.type()))
        for label, kind, unit in texts
    ]


def check_stream(inlet: Inlet) -> Outcome:
    info = resolve(inlet)
    with losing(info.name()):
        columns = columns_for(inlet, info.name(), _channels(info))
    if inlet.signal != "ppg" and not all(columns.units):
        return "warning", (
            f"{_title(info)}: {columns.summary}. Set {inlet.device}_unit to the unit that it has."
        )
    return "ok", f"{_title(info)}: {columns.summary}."


def find_streams(wait_s: float) -> list[Found]:
    streams, found = _numeric_streams(wait_s), []
    for info in sorted((its for its in streams if not _is_own(its)), key=_title):
        name = _own_name(info, streams)
        try:
            with losing(name):
                channels = _channels(info)
        except BridgeError as error:
            found.append(Found(f"LSL stream {_title(info)}", doubt=str(error)))
            continue
        for signal in filter(set(signals_in(info.name(), channels).values()).__contains__, SIGNALS):
            what, doubt = f"{SIGNALS[signal]} in the LSL stream {_title(info)}", None
            try:
                what += f": {columns_for(Inlet(signal=signal, name=name), name, channels).summary}"
            except BridgeError as error:
                doubt = str(error)
            found.append(Found(what, (signal,), {signal: name}, doubt))
    return found


def _numeric_streams(wait_s: float) -> list[Any]:
    library = pylsl()
    streams = library.resolve_streams(wait_s)
    return [info for info in streams if info.channel_format() != library.cf_string]


def _channels(info: Any) -> list[Channel]:
    return channels_of(pylsl().StreamInlet(info, recover=False))


def _is_own(info: Any) -> bool:
    return bool(info.source_id().startswith(OWN_SOURCE))


def _names(info: Any) -> list[str]:
    return list(dict.fromkeys([info.name(), f"{info.name()}@{info.hostname()}", info.source_id()]))


def _own_name(info: Any, streams: list[Any]) -> str:
    """The plainest that no other stream has."""
    counts = Counter(name for other in streams for name in _names(other))
    return next((name for name in _names(info) if name and counts[name] == 1), str(info.name()))


def _title(info: Any) -> str:
    rate = f"at {info.nominal_srate():g} Hz" if info.nominal_srate() else "with no stated rate"
    return f"{info.name()} on {info.hostname()}, {rate}"
