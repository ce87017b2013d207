"""A hop, replayed from a file, beside the paper's stack: python -m bench.replayed_hop."""

import itertools
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from bench import workload
from bench.peers import PaperStack
from bench.simulated_session import write_session
from edge.doctor.timing import FedEngine
from edge.engine.events import Tick
from edge.export.bdf import export_bdf
from edge.readers.playback import play
from edge.readers.read import read_recording
from edge.readers.survey import survey
from edge.sessions.reader import Session
from firmware_bridge.reader import BATCH_S

_HOPS_A_TURN = 24
_WARMING_HOPS = 6


class HopTimes(NamedTuple):
    """The mean CPU time of all that is done for one hop."""

    session_ms: float
    """Ours, from a session's file, in the drivers' blocks of 200 ms."""
    bdf_ms: float
    """Ours, from the same samples as a BDF recording."""
    papers_ms: float
    """It is handed the samples, and reads no file."""


def replayed_hop(minutes=20):
    """The three take turns, with the same six forests."""
    forests, window = workload.six_forests(), workload.CONFIG.window
    files = workload.files_of(forests)
    ours = [FedEngine(workload.engine_with(files)) for _ in range(2)]
    papers = PaperStack(forests, window.length_s, window.hop_s, BATCH_S)
    with tempfile.TemporaryDirectory() as folder:
        session = Session(write_session(Path(folder, "P01.sqlite"), minutes))
        with (bdf := Path(folder, "P01.bdf")).open("w+b") as file:
            export_bdf(file, survey(session), [])
        sources = session.events(), play(read_recording(bdf).tracks), [*session.events()]
        runs = [*map(_hops, [*ours, papers], sources)]
        for run in runs:
            _timed(run, _WARMING_HOPS)
        turns = int((60 * minutes - window.length_s) / window.hop_s - _WARMING_HOPS) // _HOPS_A_TURN
        times_ms = [[_timed(run, _HOPS_A_TURN) for run in runs] for _ in range(turns)]
    if any(len(its.hop.inputs) < len(papers.features) for its in ours):
        raise RuntimeError("A signal was refused, so a hop did less than the whole work.")
    return HopTimes(*(sum(its) / (turns * _HOPS_A_TURN) for its in zip(*times_ms, strict=True)))


def _hops(stack, events):
    batch = []
    for event in events:
        batch.append(event)
        if type(event) is Tick:
            if stack.feed(batch):
                yield
            batch = []


def _timed(run, hops):
    began_s = time.process_time()
    if len([*itertools.islice(run, hops)]) < hops:
        raise RuntimeError("The session is too short.")
    return 1000 * (time.process_time() - began_s)


if __name__ == "__main__":
    print(workload.machine(), replayed_hop(), sep="\n")
