"""The whole agreement table: a recipe or a bundle, the paper's recipe beside it, and controls."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from edge.affect.bundle import Bundle
from edge.affect.recipe import RECIPES, Recipe
from edge.common.axes import AXES
from edge.config.settings import Config
from edge.learn.crossval import ELAPSED, MAJORITY, SHUFFLED, Run, blind_controls, folds_of, shuffled
from edge.learn.crossval import held_out as run_folds
from edge.learn.examples import Example, collect
from edge.learn.fitting import Plan
from edge.learn.outcomes import FUSED, Outcome, models_in, outcomes
from edge.learn.scores import Score, score
from edge.modalities.table import MODALITIES
from edge.trials.read import Trial

CONTROL = "control"
SHUFFLES = 3


@dataclass(frozen=True, slots=True)
class Part:
    """The results on one data set."""

    name: str
    people: int
    trials: int
    scores: list[Score]
    outcomes: list[Outcome]
    """Those of the method that was asked for."""


def examples_for(trials: Sequence[Trial], config: Config, recipe: Recipe) -> list[Example]:
    """The paper's recipe goes with the paper's profile, which gates nothing and votes."""
    return collect(trials, config.model_copy(update={"profile": recipe.name}), recipe)


def evaluate_plan(
    examples: Sequence[Example], config: Config, plan: Plan, trials: Sequence[Trial]
) -> list[Part]:
    """Empty with fewer than two people."""
    folds, name = folds_of(examples), plan.recipe.name
    if len(folds) < 2:
        return []
    runs = {f"{name} recipe": Run(examples, plan, name)}
    if name != "paper":
        paper = replace(plan, recipe=RECIPES["paper"])
        runs["paper recipe"] = Run(examples_for(trials, config, paper.recipe), paper, "paper")
    dealt = [Run(shuffled(examples, seed), plan, name) for seed in range(SHUFFLES)]
    results = run_folds([*runs.values(), *dealt], folds)
    return _parts(examples, dict(zip(runs, results, strict=False)), results[len(runs) :])


def evaluate_bundle(trials: Sequence[Trial], config: Config, bundle: Bundle) -> list[Part]:
    examples, models = collect(trials, config, bundle.recipe), models_in(bundle)
    true, *dealt = (
        outcomes(labelled, models, config.profile, bundle.recipe.pace)
        for labelled in (examples, *(shuffled(examples, n) for n in range(SHUFFLES)))
    )
    return _parts(examples, {bundle.id: true}, dealt)


def _parts(
    examples: Sequence[Example],
    methods: Mapping[str, list[Outcome]],
    dealt: Sequence[list[Outcome]],
) -> list[Part]:
    controls = blind_controls(examples, folds_of(examples))
    controls += [replace(o, source=SHUFFLED) for run in dealt for o in run if o.source == FUSED]
    everything = [*methods.items(), (CONTROL, controls)]
    return [
        _part(
            name,
            [
                (method, [o for o in found if o.trial.table in tables])
                for method, found in everything
            ],
        )
        for name, tables in _data_sets(examples).items()
    ]


def _data_sets(examples: Sequence[Example]) -> dict[str, set[Path]]:
    """Tables of several people each are scored apart: one figure across them would mean little."""
    people = Counter(table for table, _ in {(e.trial.table, e.trial.person) for e in examples})
    names = {f"{table.absolute().parent.name}/{table.name}": {table} for table in sorted(people)}
    if len(names) == len(people) and min(people.values(), default=0) > 1:
        return names
    return {"all trials": set(people)}


def _part(name: str, methods: Sequence[tuple[str, list[Outcome]]]) -> Part:
    own = methods[0][1]
    scores = []
    for axis in AXES:
        labelled = sum(o.source == FUSED and o.axis == axis for o in own)
        for method, found in methods:
            by_source = defaultdict(list)
            for outcome in found:
                by_source[outcome.axis, outcome.source].append(outcome)
            scores += [
                score(
                    by_source[axis, source], method, labelled, SHUFFLES if source == SHUFFLED else 1
                )
                for source in (*MODALITIES, FUSED, MAJORITY, SHUFFLED, ELAPSED)
            ]
    trials = {outcome.trial for outcome in own}
    people = len({trial.person for trial in trials})
    return Part(name, people, len(trials), [row for row in scores if row], own)
