"""A bundle's card: what it was trained on, and how well it did."""

from collections.abc import Sequence

from edge.affect.manifest import Manifest
from edge.learn.examples import Example
from edge.learn.forests import Shape
from edge.learn.scores import FOLDS, Score


def score_table(scores: Sequence[Score]) -> str:
    if not scores:
        return "Not measured: scores by person need two or more people with both levels.\n"
    rows = [
        "| Axis | Signal | People | Trials | Balanced accuracy | Chance | AUC | Chance |",
        "| --- | --- | --- | --- | --- | --- | --- | --- |",
        *(
            f"| {s.axis} | {s.source} | {s.people} | {s.trials} | {s.balanced_accuracy:.0%} | 50% "
            f"| {s.auc:.2f} | 0.50 |"
            for s in scores
        ),
    ]
    return "\n".join(rows) + "\n"


def write_card(
    manifest: Manifest,
    shape: Shape,
    examples: Sequence[Example],
    scores: Sequence[Score],
    about: str | None,
) -> str:
    people = len({example.trial.person for example in examples})
    recipe = manifest.recipe
    features = (
        f"relative to a baseline of {manifest.baseline_s:g} s" if recipe.uses_baseline else "raw"
    )
    warning = (
        "**Trained on simulated data.** It says nothing about a real person, and its scores prove "
        "no accuracy.\n\n"
    )
    about = about or "No source, credit or licence was given. Add them with `train --about FILE`."
    return f"""\
# {manifest.id}

{warning if manifest.synthetic else ""}{about.strip()}

## Training

- Data: {len(examples)} trials from {people} people.
- Forests: {", ".join(f"{entry.axis} from {entry.signal.upper()}" for entry in manifest.forests)}.
- Each has {shape.trees} trees of depth {shape.depth} at most.
- Recipe `{recipe.name}`: windows of {manifest.window_s:g} s, the `{recipe.detector}` beat \
detector, features {features}.

## Accuracy on people it was not trained on

People are split into up to {FOLDS} folds. A trial counts once, by the mean probability of its
usable windows, and not at all if it has none. `fused` pools the signals that a trial has.

{score_table(scores)}"""
