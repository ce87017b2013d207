"""The report beside the figures that R printed. `python -m bench.artool` makes them again."""

from collections import defaultdict
from fractions import Fraction
from statistics import mean

import numpy as np
import pytest
from scipy import stats

from tests.report.paper_design import PRINTED_BY_R, script_digest, write_tables
from tests.report.test_command import rows

FACTORS = {
    "by agent": ("condition",),
    "by rated state": ("rated_arousal", "rated_valence"),
    "by intended state": ("intended_arousal", "intended_valence"),
}


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    write_tables(folder := tmp_path_factory.mktemp("paper"))
    return folder


def test_the_figures_are_those_of_todays_script():
    assert (PRINTED_BY_R / "artool.R.sha256").read_text().strip() == script_digest()


def test_r_agrees_with_every_paired_test_and_with_aligned_ranks_in_exact_fractions(tables):
    by_r = rows(PRINTED_BY_R, "wilcoxon")
    tests = [row for row in rows(tables, "tests") if row["kind"] != "topic_check"]
    ours = {(row["kind"], row["measure"]): row for row in tests}
    assert len(ours) == len(by_r) == 33
    for theirs in by_r:
        for name in ("pairs", "positive_rank_sum", "p", "p_holm"):
            own = ours[theirs["kind"], theirs["measure"]]
            assert float(own[name]) == pytest.approx(float(theirs[name])), (theirs, name)

    answers, anovas = rows(tables, "artool"), rows(PRINTED_BY_R, "artool_anova")
    assert all(float(row["value"]) == float(exact(row["value"])) for row in answers)
    balanced = 0
    for theirs in anovas:
        people = cell_means(answers, theirs)
        n_cells = 2 ** len(FACTORS[theirs["analysis"]])
        whole = [cells for cells in people if len(cells) == n_cells]
        if theirs["analysis"] == "by agent" and len(whole) < len(people):
            # Whoever lacks an agent is kept, and such a model has no closed form.
            assert (int(theirs["participants"]), theirs["left_out"]) == (len(people), "0")
            continue
        balanced += 1
        counts = int(theirs["participants"]), int(theirs["left_out"])
        assert counts == (len(whole), len(people) - len(whole))
        found = [float(theirs[name]) for name in ("F", "df_res", "p")]
        assert found == pytest.approx(aligned_rank_anova(whole, theirs), rel=1e-3, abs=1e-9), theirs
    assert balanced >= 30

    starred = {row["measure"] for row in tests if float(row["p_holm"]) < 0.05}
    by_agent = rows(PRINTED_BY_R, "artool_anova", analysis="by agent")
    assert starred == {row["measure"] for row in by_agent if float(row["p_holm"]) < 0.05}
    assert starred == {"rapport", "rapport_2", "rapport_4"}


def exact(text):
    return Fraction(text).limit_denominator(60)


def cell_means(answers, anova):
    """For each participant, by cell."""
    values = defaultdict(lambda: defaultdict(list))
    for row in answers:
        if row["measure"] != anova["measure"]:
            continue
        state = row["intended_state"]
        levels = row | {"intended_arousal": state[:2], "intended_valence": state[2:]}
        cell = tuple(levels[factor] for factor in FACTORS[anova["analysis"]])
        if all(cell) and (anova["analysis"] != "by rated state" or row["condition"] != "neutral"):
            values[row["participant"]][cell].append(exact(row["value"]))
    return [{cell: mean(own) for cell, own in cells.items()} for cells in values.values()]


def aligned_rank_anova(people, anova):
    """F, residual degrees of freedom and p, for factors of two levels (Wobbrock et al. 2011)."""
    cells, factors = sorted(people[0]), FACTORS[anova["analysis"]]
    values = np.array([[person[cell] for cell in cells] for person in people])
    signs = np.ones(len(cells), int)
    for n in map(factors.index, anova["term"].split(":")):
        signs *= [1 if cell[n] == cells[0][n] else -1 for cell in cells]
    effect = (values * signs).mean() * signs
    ranks = stats.rankdata((values - values.mean(axis=0) + effect).astype(float))
    ranks = ranks.reshape(values.shape)

    n, k = ranks.shape
    residuals = ranks - ranks.mean(axis=0)
    between = k * (residuals.mean(axis=1) ** 2).sum()
    df = (n - 1) * (k - 1)
    within = ((residuals**2).sum() - between) / df
    # The participants' variance cannot be negative, so the model then pools the two.
    error = within if between / (n - 1) > within else (residuals**2).sum() / (n - 1) / k
    f = n * k * (ranks * signs).mean() ** 2 / error
    return [f, df, stats.f.sf(f, 1, df)]
