"""Load time, memory and time for an utterance, each reader in a process of its own.

Times are CPU time, so that other work on the computer counts for little.
"""

import json
import subprocess
import sys
import time

import numpy as np
import psutil


def report(data):
    from models.fit_words import read_table  # The measured processes must not load sklearn.

    texts = [row["text"] for row in read_table(data, "ed_valid") if row["turn"] == "1"][:1000]
    for name in ("VADER", "default", "encoder"):
        command = [sys.executable, "-m", "bench.words_cost", name]
        subprocess.run(command, input=json.dumps(texts), text=True, check=True)


def load(name):
    if name == "VADER":
        from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

        return SentimentIntensityAnalyzer().polarity_scores
    from edge.modalities.words.reader import Reader

    return Reader("minilm" if name == "encoder" else None).read


def measure(name, texts):
    process = psutil.Process()
    before, start = process.memory_info().rss, time.thread_time()
    read = load(name)
    load_s, took_ms = time.thread_time() - start, []
    for text in [*texts, " ".join(texts)[:4000]]:
        start = time.thread_time()
        read(text)
        took_ms.append(1000 * (time.thread_time() - start))
    median, p99 = np.percentile(took_ms[:-1], [50, 99])
    print(
        f"{name}: imports and loads in {load_s:.3f} s, adds "
        f"{(process.memory_info().rss - before) / 1e6:.1f} MB, an utterance {median:.2f} ms "
        f"(p99 {p99:.2f}), 4,000 characters {took_ms[-1]:.1f} ms"
    )


if __name__ == "__main__":
    measure(sys.argv[1], json.load(sys.stdin))
