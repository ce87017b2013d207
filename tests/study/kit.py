import json

from edge.engine.events import Request
from edge.sessions.reader import Session
from edge.wire.requests import VERB_OF
from tests import live

SHORT = """
version = 1
name = "short"
conditions = ["empathetic", "neutral"]

[[topics]]
name = "lakeside"
state = "LAHV"
picture = "lake.svg"

[after_topic]
items = [
  { id = "valence", text = "Pleasant?" },
  { id = "arousal", text = "Stirred?" },
  { id = "understood", scale = "empathy", text = "It understood me." },
]

[after_agent]
items = [
  { id = "warm", scale = "liking", text = "It was warm." },
  { id = "cold", scale = "liking", reverse = true, text = "It was cold." },
]
"""


def write_protocol(folder, text=SHORT):
    (folder / "lake.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>'
    )
    (folder / "short.toml").write_text(text)
    return folder / "short.toml"


def start_study(lab, *flags):
    """Returns the process, and the address of its pages."""
    port = lab.settings.setdefault("console__port", live.free_port())
    arguments = [lab.folder / "short.toml", "--participant", "P01", *flags]
    study = lab.enter(live.start("study", *arguments, **lab.settings))
    live.wait_until(lambda: "participant's page" in study.output, live.START_S)
    return study, f"http://127.0.0.1:{port}"


def recorded(lab, pseudonym="P01"):
    """For each of a pseudonym's files, its requests: verb, fields and time."""
    paths = lab.settings["recording__dir"].glob(f"{pseudonym}_*.sqlite")
    return [
        [
            (VERB_OF[type(event.body)], json.loads(event.body.model_dump_json()), event.time_s)
            for event in Session(path).events()
            if isinstance(event, Request)
        ]
        for path in sorted(paths)
    ]
