"""A protocol and a participant's progress as each version has them. They are never regenerated."""

import json
from pathlib import Path

from edge.study.ledger import Ledger
from edge.study.order import steps
from edge.study.progress import Store
from edge.study.protocol import load_protocol
from edge.wire.requests import parse_request

HERE = Path(__file__).parent


def resumed(name):
    """The progress, and the requests that wait in it."""
    protocol = load_protocol(HERE / "protocol-v1.toml")
    order = steps(protocol, "P01")
    progress = Store(HERE / name, [str(step) for step in order]).progress
    Ledger(protocol, order, progress)
    return progress, [parse_request(r.verb, json.dumps(r.fields)) for r in progress.unsynced]


def test_progress_of_version_1_resumes_with_its_answers_and_the_steps_behind_it():
    progress, (unsynced, *steps_so_far, rating, given, done) = resumed("progress-v1.json")
    assert (progress.position, progress.skipped, progress.finished) == (5, [0], False)
    assert "asked to stop" in progress.held
    assert (unsynced.form, unsynced.items[0].value, unsynced.items[0].reverse) == (
        "after_agent",
        2,
        True,
    )
    outcomes = [step.outcome for step in steps_so_far]
    assert outcomes == ["planned"] * 6 + ["skipped", "skipped", "done", "done"]
    assert (rating.valence, rating.arousal) == (4, 1)
    assert (given.condition, [item.value for item in given.items]) == ("neutral", [4, 1, None])
    assert (done.number, done.outcome, done.run) == (5, "done", progress.run)


def test_progress_of_version_2_opens_whole():
    progress, waiting = resumed("progress-v2.json")
    assert progress.model_dump(mode="json") == json.loads((HERE / "progress-v2.json").read_text())
    assert [body.attempt for body in waiting] == [progress.attempts[1]] * 3
