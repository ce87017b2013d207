"""The bundle, the dialog and the readers of words, loaded as the daemon loads them."""

from edge.affect.bundle import Bundle
from edge.common.axes import AXES
from edge.config.settings import Config
from edge.daemon.llm import LanguageModel
from edge.dialog.repertoire import load_repertoire
from edge.doctor.finding import Outcome
from edge.engine.jobs import Reword
from edge.engine.reading_words import reader_for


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
    repertoire = load_repertoire(config.empathy.bank, config.dialog.script)
    n_lines = sum(len(replies.lines) for replies in repertoire.bank.replies)
    n_topics = len(repertoire.script.topics)
    return "ok", f"The bank has {n_lines} lines, and the script has {n_topics} topics."


def check_words(config: Config) -> Outcome:
    steps = reader_for(config.words).read("I am glad to be here.").steps
    return "ok", f"Words are read by: {', '.join(steps)}."


def check_llm(config: Config) -> Outcome:
    if not config.llm.url:
        return "ok", "None is set, so replies come from the bank."
    result = LanguageModel(config.llm).reword(Reword(0.0, ({"role": "user", "content": "Hello."},)))
    return (
        ("warning", result.error) if result.error else ("ok", f"{config.llm.url} answers in time.")
    )
