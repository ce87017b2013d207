import hashlib
import marshal
import math
import sys

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression

from edge.affect.forest import Forest
from edge.learn.forests import Shape, new_forest
from edge.learn.transpile import transpile

HEAD = "# Written by m2cgen.\ndef score(input):\n "
TREE = HEAD + "if input[0] <= 5.0:\n  var0 = 0.5\n else:\n  {}\n return var0"
PADDING = "\n#" + "-" * 20_000  # Enough for the child and the cache.

NO_FORESTS = {
    "import": "import os\n" + HEAD + "return 0.5",
    "statement after": HEAD + "return 0.5\nx = 1.0",
    "decorator": "@(lambda f: f)\ndef score(input): return 0.5",
    "default": "def score(input=print()): return 0.5",
    "keyword default": "def score(input, *, y=print()): return 0.5",
    "annotation": "def score(input: print()): return 0.5",
    "result's annotation": "def score(input) -> print(): return 0.5",
    "lambda": "score = lambda input: 0.5",
    "other alphabet": HEAD + "return \N{FULLWIDTH LATIN SMALL LETTER I}nput[0]",
    "dead code": HEAD + "return 0.5\n return 0.5",
    "no return": HEAD + "var0 = 0.5",
    "no else": HEAD + "if input[0] <= 5.0:\n  var0 = 0.5\n return var0",
    "call in a test": TREE.format("var0 = 0.5").replace("5.0", "abs(5.0)"),
    "chain": TREE.format("var0 = 0.5").replace("5.0", "5.0 <= abs(6.0)"),
    "local input": HEAD + "x0 = 0.5\n return input[0]",
    "input replaced": "def score(var0):\n var0 = 0.5\n return 0.5",
    "growth": HEAD + "var0 = input[0]\n" + " var0 = var0 * var0\n" * 9 + " return var0",
    "long sum": HEAD + "return " + "input[0] + " * 200 + "0.5",
    "longer sum": HEAD + "return " + "0.5+" * 4000 + "0.5",
    "signs": HEAD + "return " + "-" * 9000 + "0.5",
    "many branches": HEAD
    + "if input[0] <= 0.5: return 0.5\n"
    + " elif input[0] <= 0.5: return 0.5\n" * 200
    + " else: return 0.5",
} | {
    # Inputs of zero do not reach this branch, so a trial run would not find it.
    branch: TREE.format(branch)
    for branch in (
        *("return None", "return", "return 1e999", "pass", "while True: pass", "import os"),
        *("var1 = 0.5", "var0 = var1", "var0 = var0", "var0 += 0.5", "var0 = input[0] = 0.5"),
        *("var0 = -1e999", "var0 = 1e299 * input[0]", "var0 = 1e299 * 1e299 * 0.0", "var0 = 1j"),
        *("var0 = 9.0 ** 9.0", "var0 = 1.0 / input[1]", "var0 = 99 * 99", "var0 = 'a'"),
        *("var0 = abs(0.5)", "var0 = input.__class__", "var0 = input", "var0 = (yield)"),
        *("var0 = input[2]", "var0 = input[-1]", "var0 = input[0.0]", "var0 = input[:]"),
        *("var0 = input[0][0]", "var0 = [0.5]", "var0: print() = 0.5", "var0 = (var1 := 0.5)"),
    )
}


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CACHE_DIRECTORY", str(tmp_path))
    return tmp_path / "forests"


@pytest.mark.parametrize("padding", ["", PADDING], ids=["small", "large"])
def test_the_tree_that_the_refused_ones_are_made_from_runs(padding):
    forest = Forest((TREE.format("var0 = input[1] * -2.0") + padding).encode(), [0, 1])
    assert (forest.score([5.0, 3.0]), forest.score([6.0, 3.0])) == (0.5, -6.0)


@pytest.mark.parametrize("padding", ["", PADDING], ids=["small", "large"])
@pytest.mark.parametrize("name", NO_FORESTS)
def test_anything_but_comparisons_and_arithmetic_is_refused(name, padding, cache, capfd):
    with pytest.raises(ValueError, match=r"^(line \d+|it) "):
        Forest((NO_FORESTS[name] + padding).encode(), [0, 1])
    assert not cache.exists()
    assert capfd.readouterr() == ("", "")


def test_a_named_encoding_cannot_turn_a_comment_into_code():
    source = b"# coding: utf-7\ndef score(input): return 0.5 #+AAo-score = lambda input: 0.9"
    assert Forest(source, [0]).score([0.0]) == 0.5


def test_a_huge_source_is_refused_unparsed():
    with pytest.raises(ValueError, match="larger than any forest"):
        Forest(b"0," * 2**23, [0])


def test_bytecode_that_was_cached_unchecked_is_not_run(tmp_path, cache):
    source = f"open({str(tmp_path / 'ran')!r}, 'w').close()\n{HEAD}return 0.5{PADDING}".encode()
    code = marshal.dumps(compile(source, "forest", "exec"))
    cache.mkdir()
    name = f"{hashlib.sha256(source).hexdigest()}-1.{sys.implementation.cache_tag}"
    (cache / name).write_bytes(hashlib.sha256(code).digest() + code)
    with pytest.raises(ValueError, match="one plain function"):
        Forest(source, [0])
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("count", [1, 55, 56, 300])
def test_a_ridge_model_matches_and_is_finite_for_any_input(count):
    rng, model = np.random.default_rng(count), LinearRegression()
    model.coef_ = rng.normal(size=count) * rng.choice([0, 1e-30, 1, 1e9], count)
    model.intercept_ = -0.5
    forest, row = Forest(transpile(model), range(count)), rng.normal(size=count)
    assert forest.score(row.tolist()) == pytest.approx(row @ model.coef_ - 0.5)
    for extreme in (math.inf, -math.inf, math.nan, 1e200):
        assert math.isfinite(forest.score(forest.select(np.full(count, extreme))))


@pytest.mark.parametrize("trees", [1, 60])
def test_trees_of_a_single_leaf_load(trees):
    model = new_forest(Shape(trees)).fit([[0.0], [0.0]], [0.0, 1.0])
    assert Forest(transpile(model), [0]).score([0.0]) == pytest.approx(model.predict([[0.0]])[0])
