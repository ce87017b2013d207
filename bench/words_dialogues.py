"""The two published tasks on EmpatheticDialogues, with one item for each listener's turn."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import RidgeClassifier
from sklearn.naive_bayes import MultinomialNB

from edge.modalities.words.concepts import Concepts
from edge.modalities.words.encoder import Encoder
from edge.modalities.words.lexicon import Lexicon
from edge.modalities.words.needs import Needs
from edge.modalities.words.reader import Reader
from edge.modalities.words.tokens import tokenize
from edge.modalities.words.weights import features_of, mark_denied
from models.fit_words import embed, read_table, words_of


class Item(NamedTuple):
    said: tuple[str, ...]
    """The speaker's turns so far."""
    reply: str
    emotion: str


def items_of(data, split):
    items, said = [], ()
    for row in read_table(data, f"ed_{split}"):
        if row["role"] == "speaker":
            said = (row["text"],) if row["turn"] == "1" else (*said, row["text"])
        else:
            items.append(Item(said, row["text"], row["emotion"]))
    return items


def tfidf(bags, fitted_on):
    vectorizer = TfidfVectorizer(analyzer=list, min_df=2, sublinear_tf=True, dtype=np.float32)
    return vectorizer.fit(bags[:fitted_on]).transform(bags)


def classes(data, split, pack, cache):
    """A ridge head on ed_train for each set of features."""
    train, held = items_of(data, "train"), items_of(data, split)
    items, cut = train + held, len(train)
    turns = sorted({turn for item in items for turn in item.said})
    reader, lexicon, concepts, needs = Reader(), Lexicon(), Concepts(pack), Needs()
    found = {}
    for turn in turns:
        tokens = tokenize(turn)
        words = [token.word for token in tokens]
        found[turn] = {
            "words": features_of(words),
            "lexicon": [f"{cue.emotion} {cue.kind}" for cue in lexicon.cues(tokens)],
            "concepts": concepts.of(mark_denied(words)),
            "needs": needs.stated(words),
            "causes": words_of(reader.read(turn).cause or ""),
        }
    blocks = {
        name: share * tfidf([[f for t in item.said for f in found[t][name]] for item in items], cut)
        for name, share in (
            ("words", 1),
            ("lexicon", 0.4),
            ("concepts", 0.3),
            ("needs", 0.3),
            ("causes", 0.3),
        )
    }
    vectors = dict(zip(turns, embed(Encoder("minilm"), turns, cache), strict=True))
    # The opening names the situation, so it counts twice.
    pooled = np.array([sum(vectors[t] for t in (item.said[0], *item.said)) for item in items])
    pooled /= np.linalg.norm(pooled, axis=1, keepdims=True)
    truth = np.array([item.emotion for item in items])

    def scores(x, alpha):
        head = RidgeClassifier(alpha=alpha, tol=1e-2).fit(x[:cut], truth[:cut])
        return head.decision_function(x[cut:])

    def of(*names):
        return scores(sparse.hstack([blocks[name] for name in names]).tocsr(), 5.0)

    names, counts = np.unique(truth[:cut], return_counts=True)
    commonest = np.mean(truth[cut:] == names[counts.argmax()])
    print(f"32 classes, {len(held)} items: chance 3.1, the commonest class {100 * commonest:.1f}")
    encoded, both = scores(pooled, 1.0), of("words", "lexicon")
    results = {
        "lexicon rules alone": of("lexicon"),
        "linear alone": of("words"),
        "encoder alone": encoded,
        "lexicon + linear": both,
        "lexicon + linear + encoder": both + encoded,
    } | {
        f"those three + {name}": of("words", "lexicon", name) + encoded
        for name in ("concepts", "needs", "causes")
    }
    for name, result in results.items():
        print(f"{name}: {100 * np.mean(names[result.argmax(axis=1)] == truth[cut:]):.1f}")


def replies(data, split):
    """Whether a step helps to pick the true reply among 100, over the words that both share."""
    train, held = items_of(data, "train")[::2], items_of(data, split)
    reader, cut = Reader(), len(train)
    meanings = [reader.read(item.said[-1]) for item in train + held]
    bags = [words_of(item.reply) for item in train + held]
    bags += [words_of(" ".join(item.said)) for item in held]
    bags += [words_of(meaning.cause or "") for meaning in meanings[cut:]]
    x, count = tfidf(bags, cut), len(held)
    answers, contexts, causes = (x[cut + n * count : cut + (n + 1) * count] for n in range(3))
    draw = np.random.default_rng(0)
    others = np.array([draw.choice(count - 1, 99, replace=False) + 1 for _ in held])
    own = np.arange(count)[:, None]
    candidates = np.hstack([own, (own + others) % count])

    def overlap(queries):
        return (queries @ answers.T).toarray()[own, candidates]

    def fit_to(field):
        """How much likelier each reply makes the label that was read, learnt on ed_train."""
        labels = np.unique([str(getattr(m, field)) for m in meanings], return_inverse=True)[1]
        model = MultinomialNB(alpha=0.3).fit(x[:cut], labels[:cut])
        gain = model.predict_log_proba(answers) - model.class_log_prior_
        return 0.03 * gain[candidates, labels[cut:, None]]

    shared, emotion, need = overlap(contexts), fit_to("emotion"), fit_to("need")
    print(f"P@1,100, {count} items: chance 1.0")
    for name, score in {
        "shared words": shared,
        "+ emotion": shared + emotion,
        "+ need": shared + need,
        "+ cause": shared + 0.2 * overlap(causes),
        "+ emotion + need": shared + emotion + need,
    }.items():
        print(f"{name}: {100 * np.mean(score[:, 0] > score[:, 1:].max(axis=1)):.1f}")
