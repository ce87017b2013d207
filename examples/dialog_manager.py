"""Your own dialog manager: affectd listens and speaks, and this program chooses the words.

Give each of these in a terminal of its own:

    AFFECTD_DIALOG__MODE=external affectd run --config lab.toml
    python examples/dialog_manager.py lab.toml
    affectd chat --attach --config lab.toml
"""

import sys
from typing import Any

import affectd


def answer(turn: dict[str, Any]) -> tuple[str, str]:
    """The text and the face. Put your own rules or language model here."""
    why = turn["why"]
    if turn["intent"] == "silence":
        return "Take your time.", "calm"
    if why["valence"] == "low":
        return "I'm sorry. What would help?", "compassionate"
    if why["valence"] == "high":
        return "That's good to hear! What happened next?", "happy_strong"
    return "Go on.", "attentive"


def main() -> None:
    with affectd.Client(*sys.argv[1:2]) as daemon:
        if daemon.latest("info")["dialog"]["mode"] != "external":
            sys.exit('The daemon answers by itself. Set dialog.mode = "external".')
        turns = daemon.messages("turn")
        print("Ready.", flush=True)
        for _, turn in turns:
            if turn["held"]:  # After an alert or a wish to stop, the operator takes over.
                continue
            text, face = answer(turn)
            whose = {"turn_id": turn["turn_id"], "for_session": turn["session_id"]}
            try:
                daemon.request("say", text=text, face=face, **whose)
            except (affectd.Refused, affectd.NoAnswer) as error:
                print(f"Not said: {error}", flush=True)


if __name__ == "__main__":
    try:
        main()
    except affectd.AffectdError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        pass
