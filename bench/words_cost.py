"""The reader's memory and time for a turn, in a process of its own. Times are CPU time."""

import json
import subprocess
import sys
import time

import numpy as np
import psutil

from edge.config.loading import load_config
from edge.daemon.host import HeapKeeper
from edge.dialog.repertoire import load_repertoire
from edge.engine.reading_words import reader_for
from edge.modalities.words.types import Context


def report(conversations):
    command = [sys.executable, "-m", "bench.words_cost"]
    subprocess.run(command, input=json.dumps(conversations), text=True, check=True)


def measure(conversations):
    process, bank = psutil.Process(), load_repertoire().bank
    words = load_config(None).words
    before, start = process.memory_info().rss, time.thread_time()
    reader = reader_for(words, bank)
    load_s = time.thread_time() - start
    HeapKeeper().tick(0)  # As the daemon does once it has started.

    def took_ms(text, context):
        start = time.thread_time()
        reader.read(text, context)
        return 1000 * (time.thread_time() - start)

    turns = [
        took_ms(said[at], Context(tuple(said[:at:2]), said[at - 1] if at else ""))
        for said in conversations
        for at in range(0, len(said), 2)
    ]
    told = " ".join(said[0] for said in conversations).split()
    long = {
        n: min(took_ms(" ".join(told[:n]), Context()) for _ in range(3)) for n in (80, 200, 700)
    }
    print(
        f"Loads in {load_s:.2f} s and adds {(process.memory_info().rss - before) / 1e6:.0f} MB. "
        f"A turn in its context: median {np.median(turns):.1f} ms, p99 "
        f"{np.percentile(turns, 99):.1f} ms ({len(turns)} turns). "
        + ", ".join(f"{n} words: {ms:.0f} ms" for n, ms in long.items())
    )


if __name__ == "__main__":
    measure(json.load(sys.stdin))
