"""A paragraph for a paper's methods, filled in from a bundle's manifest."""

from collections.abc import Iterator, Sequence
from importlib.metadata import version

from edge.affect.manifest import ForestEntry, Manifest
from edge.affect.references import CHANGE, MIDDLE
from edge.common.axes import AXES
from edge.common.terminal import printable
from edge.config.settings import Config
from edge.learn.crossval import FOLDS
from edge.learn.evaluation import BY_LAB, Part
from edge.learn.forests import Shape
from edge.learn.tables import bundle_tests
from edge.modalities.table import MODALITIES

_REFERENCES = {
    MIDDLE: "the middle of the person's range so far",
    CHANGE: "a running mean with a time constant of 30 s",
}


def methods(manifest: Manifest, config: Config, parts: Sequence[Part], shape: Shape | None) -> str:
    """`shape` is None for a bundle that was scored as it is."""
    sentences = [
        *_measuring(manifest, config),
        *map(_model, manifest.forests),
        *_fusing(manifest, config, is_trained=shape is not None),
        *_scoring(parts, shape),
    ]
    return " ".join(sentences) + "\n"


def _measuring(manifest: Manifest, config: Config) -> Iterator[str]:
    recipe, signals = manifest.recipe, {entry.signal for entry in manifest.forests}
    yield (
        f"Signals were analysed with affectd {version('affectd')} (the {recipe.name} recipe, "
        f"version {manifest.features_version} of its features), in windows of "
        f"{manifest.window_s:g} s taken every {config.window.hop_s:g} s."
    )
    if manifest.synthetic:
        yield "The models were trained on simulated data."
    if "ppg" in signals:
        yield (
            f"The pulse was filtered to {recipe.ppg_band_hz[0]:g}–{recipe.ppg_band_hz[1]:g} Hz, "
            f"and its beats were found by the {recipe.detector} detector."
        )
    if "eeg" in signals and recipe.rejects_artefacts:
        yield "Blinks and muscle artefacts were faded out of the EEG."
    if recipe.uses_baseline:
        yield (
            "Features were put on a logarithmic scale and taken against each person's baseline of "
            f"{config.baseline.seconds:g} s, or against a reference that began there and used only "
            "the past."
        )
    for suffix, reference in _REFERENCES.items():
        if any(name.endswith(suffix) for entry in manifest.forests for name in entry.inputs):
            yield f"The suffix {suffix} means against {reference}."


def _model(entry: ForestEntry) -> str:
    kind = "A personal ridge regression" if entry.output == "log_odds" else "A random forest"
    label = MODALITIES[entry.signal].label
    label = label if label.isupper() else label.lower()
    return f"{kind} estimated {entry.axis} from the {label}, using {', '.join(entry.inputs)}."


def _fusing(manifest: Manifest, config: Config, *, is_trained: bool) -> Iterator[str]:
    if (manifest.recipe.name if is_trained else config.profile) == "paper":
        yield "The signals were fused by a weighted vote, with a tie counted as unknown."
        return
    pace, signals = manifest.recipe.pace, dict.fromkeys(entry.signal for entry in manifest.forests)
    lives = ", ".join(f"{signal.upper()} {pace.half_life_s(signal):g} s" for signal in signals)
    yield f"Their probabilities were smoothed (half-lives: {lives}) and fused by a weighted mean."
    if pace.adds_up:
        yield (
            "Its log-odds were multiplied by the sum of the weights over the root of the sum of "
            "their squares."
        )
    if pace.linger_s:
        yield f"A signal that became unusable faded out of the mean within {pace.linger_s:g} s."
    for axis in AXES:
        if (band := pace.bands.get(axis)) and any(its.axis == axis for its in manifest.forests):
            yield (
                f"{axis.capitalize()} was called high from a probability of {band.high:g}, low up "
                f"to {band.low:g}, and unknown in between."
            )


def _scoring(parts: Sequence[Part], shape: Shape | None) -> Iterator[str]:
    if shape:
        yield f"Forests had {shape.trees} trees, at most {shape.depth} deep (seed {shape.seed})."
    if not any(part.scores for part in parts):
        return
    by_lab = any(score.method.endswith(BY_LAB) for part in parts for score in part.scores)
    yield (
        f"Accuracy was measured in up to {FOLDS} folds by person"
        f"{', and with each lab left out in turn' * by_lab}; all of the training was repeated "
        "inside each fold."
        if shape
        else "The models were scored as they were, with nothing fitted."
    )
    yield "Each trial counted once, and 95% intervals were found by bootstrap over people."
    if any(map(bundle_tests, parts)):
        yield (
            "Methods were compared by a two-sided permutation test that flipped the signs of "
            "people's differences, with no correction for multiple tests."
        )
    for part in parts:
        own = [(axis, method, "fused") for axis, method in part.own_methods.items()]
        for its in (s for s in part.scores if (s.axis, s.method, s.source) in own):
            interval = f" [{its.auc_95[0]:.2f}, {its.auc_95[1]:.2f}]" if its.auc_95 else ""
            yield (
                f"On {printable(part.name)} ({its.trials} trials, N = {its.people}"
                f"{BY_LAB * its.method.endswith(BY_LAB)}), {its.axis} had an AUC of {its.auc:.2f}"
                f"{interval} and a balanced accuracy of {its.balanced_accuracy:.0%}."
            )
        yield from bundle_tests(part)
