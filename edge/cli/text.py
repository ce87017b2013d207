"""Read the emotion in each line of standard input, and choose a reply from the bank.

Each line is read by itself and gives one JSON line. The replies follow on, as in free talk.

example:
  echo "I'm sad because my dog died" | affectd text
"""

import argparse
import json

from edge.cli.options import add_config
from edge.cli.utterances import Agent, lines_typed
from edge.config.loading import load_config

# Long enough for one line's feeling and mood to be forgotten by the next.
_BETWEEN_LINES_S = 3600.0


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_config(parser)


def run(args: argparse.Namespace) -> None:
    agent = Agent(load_config(args.config, dialog={"mode": "free"}, llm={"url": None}))
    for n, line in enumerate(lines_typed()):
        response = agent.answer(n * _BETWEEN_LINES_S, line)
        assert response["why"] is not None
        found = {
            **response["why"]["words"],
            "state": response["state"],
            "intent": response["dialog"]["intent"],
            "alert": response["source"] == "safety",
            "response_id": response["id"],
            "response": response["text"],
        }
        print(json.dumps(found), flush=True)
