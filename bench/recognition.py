"""What each addition to the paper's method is worth: python -m bench.recognition DATA.

Every row is a whole training without one addition, scored on the same folds by person.
"""

import sys
from pathlib import Path

from edge.affect.recipe import RECIPES
from edge.config.settings import Config
from edge.learn import crossval
from edge.learn.evaluation import examples_for
from edge.learn.fitting import ADDITIONS, TUNINGS, Plan
from edge.learn.forests import Shape
from edge.learn.outcomes import FUSED
from edge.learn.scores import score
from edge.trials.read import read_trials

RECIPE = RECIPES["default"]


def ablate(table, signals):
    trials = read_trials([table])
    examples = examples_for(trials, Config(), RECIPE)
    names = list(dict.fromkeys(name for signal in signals for name in ADDITIONS[signal]))
    names += list(TUNINGS) if len(signals) > 1 else []
    cases = {"everything": (), **{f"without {name}": [name] for name in names}, "none": names}
    runs = [crossval.Run(examples, Plan(RECIPE, Shape(), off), "default") for off in cases.values()]
    results = dict(zip(cases, crossval.held_out(runs, crossval.folds_of(examples)), strict=True))
    # The candidates were designed on every other person, in the order of their names.
    unseen = set(sorted({trial.person for trial in trials})[1::2])
    results["everything, people not used in design"] = [
        outcome for outcome in results["everything"] if outcome.trial.person in unseen
    ]
    print(f"{table.parent.name}: fused arousal by trial; chance is 50% and 0.50")
    for name, outcomes in results.items():
        fused = [outcome for outcome in outcomes if outcome.source == FUSED]
        found = score(fused, name, len(fused))
        print(f"  {name:40}{found.trials:4} trials {found.balanced_accuracy:6.1%} {found.auc:6.3f}")


if __name__ == "__main__":
    ablate(Path(sys.argv[1], "stress_predict", "trials.csv"), ["ppg", "eda"])
    ablate(Path(sys.argv[1], "eegmat", "trials.csv"), ["eeg"])
