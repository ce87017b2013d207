"""A bundle's card: what it was trained on, and how well it did."""

from collections.abc import Sequence

from edge.affect.manifest import Manifest
from edge.learn.evaluation import Part
from edge.learn.examples import Example
from edge.learn.forests import Fitted, Shape
from edge.learn.tables import markdown

SIMULATED = "Trained on simulated data. It says nothing about a person, and proves no accuracy."


def write_card(
    manifest: Manifest,
    forests: Sequence[Fitted],
    shape: Shape,
    examples: Sequence[Example],
    parts: Sequence[Part],
    about: str | None,
) -> str:
    people = len({example.trial.person for example in examples})
    recipe = manifest.recipe
    features = f"against a baseline of {manifest.baseline_s:g} s" if manifest.baseline_s else "raw"
    lines = [
        f"# {manifest.id}\n",
        *([f"**{SIMULATED}**\n"] if manifest.synthetic else []),
        (about or "No source, credit or licence was given. Add them with `train --about`.").strip(),
        "\n## Training\n",
        f"- Data: {len(examples)} trials from {people} people.",
        f"- Recipe `{recipe.name}`: windows of {manifest.window_s:g} s, the `{recipe.detector}` "
        f"beat detector, features {features}.",
        f"- Forests of {shape.trees} trees, at most {shape.depth} deep:",
        *(
            f"  - {forest.axis} from {forest.signal.upper()}: "
            + ", ".join(["the paper's features", *forest.additions])
            + f"; trust {forest.tuning.trust:.2f}"
            + ", weighted by quality" * bool(forest.tuning.usual_quality)
            for forest in forests
        ),
        "\n## Accuracy on people it was not trained on\n",
        markdown(parts),
    ]
    return "\n".join(lines)
