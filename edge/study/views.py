"""A running study as each page may see it."""

from collections.abc import Mapping
from pathlib import Path

from edge.study.state import Study
from edge.wire.client import Fields


def for_operator(study: Study) -> Fields:
    progress = study.progress
    rows: list[Fields] = []
    for n, step in enumerate(study.steps):
        state = "done" if n < progress.position else "now" if n == progress.position else "later"
        state = "skipped" if n in progress.skipped else state
        if step.kind != "after_topic":
            topic = step.topic and step.topic.name
            rows.append({"condition": step.condition, "topic": topic, "state": state})
        elif rows[-1]["state"] == "done":  # A talk and its questions share a row.
            rows[-1]["state"] = state
    return {
        "name": study.protocol.name,
        "pseudonym": study.pseudonym,
        "stage": study.stage,
        "finished": progress.finished,
        "held": progress.held,
        "problem": study.problem,
        "screen": study.screen,
        "actions": study.actions,
        "rows": rows,
    }


def for_participant(study: Study, address_of: Mapping[Path, str]) -> Fields:
    """No condition, topic's name, intended state, scale or key."""
    protocol, step, position = study.protocol, study.step, study.progress.position
    view: Fields = {"stage": study.stage, "screen": study.screen}
    if study.stage in ("talk", "closing", "form") and step.topic:
        picture = step.topic.picture
        view |= {"picture": picture and address_of[picture], "description": step.topic.description}
    match study.stage:
        case "welcome":
            view["text"] = protocol.texts.welcome
        case "baseline":
            view["text"] = protocol.baseline.text
        case "ready":
            is_new = position > 0 and study.steps[position - 1].condition != step.condition
            view["text"] = protocol.texts.next_agent if is_new else protocol.texts.next_topic
        case "talk" | "closing":
            view["text"] = step.topic and step.topic.prompt
        case "over":
            view["text"] = protocol.texts.thanks
        case "form":
            form = study.form
            view |= {"form": study.progress.attempt, "text": form.text, "points": form.points}
            view["items"] = [
                {"id": i.id, "text": i.text, "low": i.low or form.low, "high": i.high or form.high}
                for i in form.items
            ]
    return view
