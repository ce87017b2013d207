"""Fit the shipped word models: python -m models.fit_words DATA_FOLDER

The folder holds goemotions_train, glasgow_vad and emotag, each as .csv.gz. Nothing else in it
is read.
"""

import argparse
import csv
import gzip
import hashlib
import random
import tomllib
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from edge.common.progress import progress
from edge.modalities.words.emotions import EMOTIONS, TRAITS
from edge.modalities.words.encoder import Encoder
from edge.modalities.words.english import letter_groups, other_languages
from edge.modalities.words.phrases import choices, entries
from edge.modalities.words.tokens import package_table, tokenize
from edge.modalities.words.types import Emotion
from edge.modalities.words.weights import VALENCE, features_of, keys_of

FOLDER = Path(__file__).parent / "words"
RENAMED: dict[str, Emotion] = {
    "admiration": "joy", "amusement": "joy", "annoyance": "anger", "grief": "sadness",
    "love": "affection", "nervousness": "anxiety", "optimism": "hope", "remorse": "guilt",
} | {emotion: emotion for emotion in EMOTIONS}  # type: ignore[assignment]  # fmt: skip
UNFELT = {"neutral", "curiosity", "confusion", "realization", "approval"}
SPELLING_BUCKETS = 1 << 14
Array = NDArray[Any]


class Example(NamedTuple):
    text: str
    emotion: Emotion | None
    weight: float


def read_table(folder: Path, name: str) -> list[dict[str, str]]:
    with gzip.open(folder / f"{name}.csv.gz", "rt", encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def words_of(text: str) -> list[str]:
    return [token.word for token in tokenize(text)]


def embed(encoder: Encoder, texts: Sequence[str], cache: Path | None) -> Array:
    """Vectors are kept in the cache folder by the hash of their text."""
    known: dict[str, Array] = {}
    for path in sorted(cache.glob("*.npz")) if cache else ():
        with np.load(path) as kept:
            known.update(zip(kept["keys"].tolist(), kept["vectors"], strict=True))
    keys = {text: hashlib.sha1(text.encode()).hexdigest() for text in texts}
    if new := sorted((text for text in keys if keys[text] not in known), key=len):
        starts = range(0, len(new), 16)
        batches = (encoder.embed(new[at : at + 16]) for at in starts)
        vectors = np.concatenate(list(progress(batches, len(starts), "Embedding")))
        names = [keys[text] for text in new]
        known.update(zip(names, vectors, strict=True))
        if cache:
            cache.mkdir(parents=True, exist_ok=True)
            np.savez(cache / f"{names[0]}.npz", keys=names, vectors=vectors)
    return np.array([known[keys[text]] for text in texts])


def comments(rows: Sequence[dict[str, str]]) -> Iterator[Example]:
    for row in rows:
        labels = row["labels"].split("|")
        felt = sorted({RENAMED[label] for label in labels if label in RENAMED})
        if UNFELT.issuperset(labels):
            yield Example(row["text"], None, 0.5)
        elif len({TRAITS[emotion].sign for emotion in felt}) == 1:
            yield from (Example(row["text"], emotion, 1 / len(felt)) for emotion in felt)


def written() -> Iterator[Example]:
    """Reddit seldom tells of one's own life, so model-written sentences and phrases weigh more."""
    sentences = tomllib.loads((FOLDER / "examples.toml").read_text("utf-8"))
    lexicon, draw = package_table("lexicon"), random.Random(0)
    for emotion in (None, *EMOTIONS):
        for line in sentences[emotion or "neutral"].strip().splitlines():
            yield from (Example(text, emotion, 6.0) for text in line.split(" | "))
    for emotion in EMOTIONS:
        for kind, listing in lexicon[emotion].items():
            for entry in entries(listing):
                elements = [choices(part) for part in entry.split() if part not in "*$"]
                texts = {" ".join(map(draw.choice, elements)) for _ in range(3)}
                weight = (0.7 if kind == "hints" else 2.0) / len(texts)
                yield from (Example(text, emotion, weight) for text in sorted(texts))


def fit_head(x: Any, examples: Sequence[Example], strength: float) -> tuple[Array, Array]:
    """Weights and biases, in the columns that edge.modalities.words.weights names."""
    weights = np.array([example.weight for example in examples])
    emotions = np.array([EMOTIONS.index(e.emotion) if e.emotion else -1 for e in examples])
    signs = np.array([TRAITS[e.emotion].sign if e.emotion else 0 for e in examples])
    everything = np.ones(len(examples), bool)
    models = []
    for labels, rows, evenness in (
        (signs, signs != 0, 1.0),
        (emotions >= 0, everything, 1.0),
        (emotions, emotions >= 0, 0.5),
    ):
        classes = np.unique(labels[rows], return_inverse=True)[1]
        evened = weights[rows] / np.bincount(classes, weights[rows])[classes] ** evenness
        evened *= weights[rows].sum() / evened.sum()
        model = LogisticRegression(C=strength, max_iter=200, tol=3e-4)
        models.append(model.fit(x[rows], classes, sample_weight=evened))
    return np.vstack([m.coef_ for m in models]).T, np.hstack([m.intercept_ for m in models])


def rated_valence(norms: dict[str, tuple[float, float]], folder: Path) -> dict[str, float]:
    """From -1 to 1, for words with their endings and for emoji; mild ones are left out."""
    rated = {word: 2 * valence - 1 for word, (valence, _) in norms.items()}
    rated = {
        form: rated[word] for word in rated if len(word) > 2 for form in choices(f"{word}~")
    } | rated
    for row in read_table(folder, "emotag"):
        worst = max(float(row[name]) for name in ("anger", "disgust", "fear", "sadness"))
        rated[row["emoji"]] = float(row["joy"]) - worst
    # Raters find everyday things mildly pleasant.
    return {word: value for word, value in rated.items() if not -0.25 < value < 0.5}


def fit_linear(examples: Sequence[Example], rated: dict[str, float]) -> dict[str, Array]:
    bags = [features_of(words_of(example.text)) for example in examples]
    counts: Counter[str] = Counter()
    for bag, example in zip(bags, examples, strict=True):
        counts.update(dict.fromkeys(bag, 3 if example.weight > 1 else 1))
    kept = {name for name, count in counts.items() if count >= (5 if " " in name else 3)}
    names = sorted(kept | set(rated))
    keys, first = np.unique(keys_of(names), return_index=True)
    names = [names[at] for at in first]
    column = {name: at for at, name in enumerate(names)}
    idf = np.log(len(bags) / np.array([counts[name] + 10 for name in names])).astype(np.float16)
    cells = [(row, column[name]) for row, bag in enumerate(bags) for name in bag if name in column]
    rows, columns = np.array(cells).T
    values = idf[columns].astype(float)
    values /= np.maximum(np.sqrt(np.bincount(rows, values**2)), 1)[rows]
    x = sparse.csr_array((values, (rows, columns)), shape=(len(bags), len(names)))
    # The ratings enter as one more feature, whose weight is then shared out among the words.
    prior = np.array([rated.get(name, 0.0) for name in names])
    weights, bias = fit_head(sparse.hstack([x, (x @ prior)[:, None]]).tocsr(), examples, 2.0)
    weights, shared = weights[:-1], weights[-1]
    weights[:, VALENCE] += prior * shared[VALENCE]
    scale = np.abs(weights).max(axis=0) / 127
    quantised = np.round(weights / scale).astype(np.int8)
    return {"keys": keys, "idf": idf, "weights": quantised, "scale": scale, "bias": bias}


def fit_english(texts: Sequence[str], listed: Sequence[str]) -> dict[str, Array]:
    counts = Counter(word for text in texts for word in words_of(text))
    foreign = sorted(frozenset().union(*other_languages().values()))
    total = counts.total()
    rates = {word: 1e6 * count / total for word, count in counts.items() if count > 1}
    rates = dict.fromkeys(listed, 2.0) | rates
    words = sorted(word for word in rates if word.isascii())
    keys, first = np.unique(keys_of(words), return_index=True)
    spelt = [word for word in words if counts[word] > 1 and word.isalpha() and word not in foreign]
    groups = [keys_of(letter_groups(word)) % SPELLING_BUCKETS for word in spelt + foreign]
    ends = np.cumsum([0, *map(len, groups)])
    x = sparse.csr_array(
        (np.ones(ends[-1]), np.concatenate(groups), ends), shape=(len(groups), SPELLING_BUCKETS)
    )
    model = LogisticRegression(C=0.1, class_weight="balanced", fit_intercept=False, max_iter=200)
    model.fit(x, np.arange(len(groups)) >= len(spelt))
    return {
        "keys": keys,
        "per_million": np.array([rates[words[at]] for at in first], np.float16),
        "spelling": model.coef_[0].astype(np.float16),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA_FOLDER")
    parser.add_argument("--out", type=Path, default=FOLDER, help="the folder to write to")
    parser.add_argument("--cache", type=Path, help="a folder that keeps sentence vectors")
    parser.add_argument("--no-encoder", action="store_true", help="leave its head as it is")
    args = parser.parse_args()

    def save(name: str, arrays: dict[str, Any]) -> None:
        np.savez_compressed(args.out / f"{name}.npz", **arrays)

    norms = {
        row["word"].lower(): ((float(row["valence"]) - 1) / 8, (float(row["arousal"]) - 1) / 8)
        for row in read_table(args.data, "glasgow_vad")
        if not row["sense"]
    }
    save(
        "norms",
        {
            "words": np.array(list(norms), "S"),
            "ratings": np.array(list(norms.values()), np.float32),
        },
    )
    rows, own = read_table(args.data, "goemotions_train"), list(written())
    examples = [*comments(rows), *own]
    texts = [row["text"] for row in rows] + 2 * [example.text for example in own]
    listed = [form for word in norms for form in (choices(f"{word}~") if len(word) > 3 else [word])]
    listed += " ".join(package_table("grammar")["classes"].values()).split()
    listed += [
        word
        for emotion in EMOTIONS
        for listing in package_table("lexicon")[emotion].values()
        for entry in entries(listing)
        for element in entry.split()
        for word in choices(element)
    ]
    save("english", fit_english(texts, listed))
    save("linear", fit_linear(examples, rated_valence(norms, args.data)))
    if not args.no_encoder:
        encoder = Encoder("minilm")
        vectors = embed(encoder, [example.text for example in examples], args.cache)
        weights, bias = fit_head(vectors, examples, 2.0)
        save("encoder", {"weights": np.float32(weights), "bias": bias, "probe": encoder.probe})


if __name__ == "__main__":
    main()
