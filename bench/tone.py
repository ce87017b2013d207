"""Fits the voice modality on Emo-DB, and scores the shipped one on the speakers of RAVDESS.

python -m bench.tone DIR, where DIR has emodb and ravdess, each with its clips.csv. A speaker's
clips are taken as the turns of a session, in many random orders.
"""

import argparse
import csv
from collections import defaultdict
from pathlib import Path

import numpy as np
import soundfile
from sklearn.linear_model import LogisticRegression

from edge.modalities.voice.modality import LOG_ODDS, SURE_FROM, Speaker, features_of, p_high
from edge.voice.tone import contour_of, summary_of

# Disgust is left out, as it lies in the middle of the axis.
IS_HIGH = dict.fromkeys(("angry", "happy", "fearful", "surprised"), True)
IS_HIGH |= dict.fromkeys(("neutral", "calm", "sad"), False)
ORDERS = 20
LOUDNESS, BRIGHTNESS = (list(LOG_ODDS).index(name) for name in ("loudness_db", "brightness_db"))


def clips_of(folder):
    """By speaker: each clip's features, or None if it is too short, and its emotion."""
    found = defaultdict(list)
    with (folder / "clips.csv").open() as table:
        for row in csv.DictReader(table):
            sound, _ = soundfile.read(folder / row["file"], dtype="float32")
            tone = summary_of(contour_of(sound))
            found[row["speaker"]].append((tone and features_of(tone.model_dump()), row["emotion"]))
    return found


def turns_of(clips):
    """The changes and the labels of one speaker's turns that have enough before them."""
    changes, labels, orders = [], [], np.random.default_rng(0)
    for _ in range(ORDERS):
        speaker = Speaker()
        for features, emotion in (clips[n] for n in orders.permutation(len(clips))):
            if features and (change := speaker.hear(features)) and emotion in IS_HIGH:
                changes.append(change)
                labels.append(IS_HIGH[emotion])
    return np.array(changes), np.array(labels)


def fit(speakers):
    """Emo-DB's clips are scaled to one peak, so they cannot say what loudness is worth.

    Loudness and brightness both measure effort in decibels, so they share what brightness earns.
    """
    changes, labels = map(np.concatenate, zip(*map(turns_of, speakers.values()), strict=True))
    changes[:, LOUDNESS] = 0
    spread = np.maximum(changes.std(axis=0), 1e-9)
    # Acted emotions are nearly separable, and would give odds far too sure for a participant.
    model = LogisticRegression(C=0.1 / ORDERS, fit_intercept=False, class_weight="balanced")
    weights = model.fit(changes / spread, labels).coef_[0] / spread
    weights[[LOUDNESS, BRIGHTNESS]] = weights[BRIGHTNESS] / 2
    return dict(zip(LOG_ODDS, weights.round(3).tolist(), strict=True))


def balanced_accuracy(said, labels):
    return (said[labels].mean() + (~said[~labels]).mean()) / 2


def score(speakers):
    """Each figure for each speaker."""
    found = defaultdict(list)
    for changes, labels in map(turns_of, speakers.values()):
        shares = np.array([p_high(change) for change in changes])
        is_sure = np.maximum(shares, 1 - shares) >= SURE_FROM
        found["tone"].append(balanced_accuracy(shares > 0.5, labels))
        found["loudness alone"].append(balanced_accuracy(changes[:, LOUDNESS] > 0, labels))
        found["tone less loudness alone"].append(found["tone"][-1] - found["loudness alone"][-1])
        found["turns with an opinion"].append(is_sure.mean())
        found["tone in those"].append(balanced_accuracy(shares[is_sure] > 0.5, labels[is_sure]))
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--fit", action="store_true", help="print new weights instead of scores")
    args = parser.parse_args()
    if args.fit:
        print(fit(clips_of(args.folder / "emodb")))
        return
    speakers = clips_of(args.folder / "ravdess")
    clips = [features for its in speakers.values() for features, _ in its]
    print(f"{len(speakers)} speakers; {clips.count(None)} of {len(clips)} clips are too short.")
    print("Balanced accuracy (chance is 50%): the mean of the speakers, and its 95% interval.")
    for name, values in score(speakers).items():
        means = np.random.default_rng(0).choice(values, (2000, len(values))).mean(axis=1)
        low, high = np.percentile(means, [2.5, 97.5])
        print(f"{name:26}{np.mean(values):6.1%}  ({low:.1%} to {high:.1%})")


if __name__ == "__main__":
    main()
