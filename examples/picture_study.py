"""Show pictures, mark each at its onset, and take a 9-point SAM rating of it.

    python examples/picture_study.py --config lab.toml --pseudonym P07 spider.jpg beach.jpg

The terminal stands in for the screen. With PsychoPy, change only show() and ask().
"""

import argparse
import random
import sys
import time

import affectd

QUESTIONS = {
    "valence": "From unpleasant (1) to pleasant (9)",
    "arousal": "From calm (1) to excited (9)",
    "dominance": "From controlled (1) to in control (9)",
}


def show(stimulus: str, seconds: float) -> float:
    """Returns the time at which it appeared."""
    print(f"\n    {stimulus}\n", flush=True)  # With PsychoPy: stimulus.draw(); window.flip()
    onset = time.time()
    time.sleep(seconds)
    return onset


def ask(question: str) -> int:
    while (answer := input(f"{question}: ").strip()) not in [*"123456789"]:
        print("Please type a number from 1 to 9.")
    return int(answer)


def run(daemon: affectd.Client, args: argparse.Namespace) -> None:
    daemon.request("session_start", pseudonym=args.pseudonym)
    daemon.request("listen", open=False)  # The agent stays out of it.
    daemon.request("baseline")
    show("Please rest.", args.rest_s)
    for trial, picture in enumerate(random.sample(args.pictures, len(args.pictures)), start=1):
        show("+", args.pause_s * random.uniform(0.75, 1.25))
        onset = show(picture, args.picture_s)
        ended = show("", 0)
        # Sent afterwards with its own time, so that no frame waits for the network.
        daemon.mark("picture", time=onset, duration_s=ended - onset, value=picture, trial=trial)
        scores = {name: ask(question) for name, question in QUESTIONS.items()}
        daemon.request("rating", stimulus=picture, scale_max=9, **scores)
    show("Thank you.", args.pause_s)  # The last response needs its time too.
    daemon.request("session_end")


def main(words: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("pictures", nargs="*", default=["beach.jpg", "spider.jpg", "chair.jpg"])
    parser.add_argument("--config", help="the daemon's, which should set recording.dir")
    parser.add_argument("--pseudonym", default="P01")
    parser.add_argument("--rest-s", type=float, default=60)
    parser.add_argument("--picture-s", type=float, default=6)
    parser.add_argument("--pause-s", type=float, default=8)
    args = parser.parse_args(words)
    try:
        with affectd.Client(args.config) as daemon:
            run(daemon, args)
    except affectd.AffectdError as error:
        sys.exit(str(error))
    except (EOFError, KeyboardInterrupt):
        sys.exit("\nStopped. The trials so far are kept.")


if __name__ == "__main__":
    main()
