"""The bundle and the response bank, loaded as the daemon loads them."""

from pathlib import Path

from edge.affect.bundle import Bundle
from edge.affect.types import AXES
from edge.config import Config
from edge.doctor.finding import Outcome
from edge.empathy.bank import load_bank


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


def check_bank(path: Path | None) -> Outcome:
    bank = load_bank(path)
    n_lines = sum(map(len, bank.values()))
    return "ok", f"{path or 'The shipped bank'} has {n_lines} responses in {len(bank)} groups."
