"""Faults against real processes, in real time: python -m bench.faults [FAULTS [SEED]].

Two daemons run side by side, each with its own Mosquitto. One reads an emulated Cyton and Shimmer
and has a voice; the other reads two LSL streams and an emulated strap. After each spell of faults,
everything must work again. At the end, the sessions are held against what was sent.
"""

import contextlib
import itertools
import math
import multiprocessing
import os
import shutil
import statistics
import sys
import tempfile
import time
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import psutil

from bench import fault_audit as audit
from bench import fault_parts as parts
from bench import fault_plan, workload
from bench.fault_plan import FAULTS_IN_A_SPELL, SETUPS, SPELL_S
from edge.sessions.reader import Session
from firmware_bridge.emulation.participant import REST, simulate
from tests import live
from tests.daemon.test_recording import replayed
from tests.lab import Lab
from tests.strap.bluez import ADDRESS

_PATIENCE_S = 60.0
"""For a start, a reconnection and a whole window."""
_SPELLS_IN_A_SESSION = 9


class Outcome(NamedTuple):
    strikes: list
    problems: list
    counts: Counter
    recoveries_s: list
    usages: dict
    """By program, its memory in MB, threads and open files after each spell."""


class Run:
    """One daemon and all that is round it."""

    def __init__(self, lab, ledger):
        self.lab, self.ledger, self.usages = lab, ledger, defaultdict(list)
        self.parts, self._sessions = {}, itertools.count(1)
        lab.settings |= {"mqtt__host": "127.0.0.1", "model__path": "demo", "baseline__seconds": 20}
        lab.record()
        self._add("broker", parts.Program(ledger, "broker", lambda: live.mosquitto(lab.port)))
        self.listener = lab.listener()
        if "strap" in ledger.targets:
            lab.settings |= {"lsl__eeg": "eeg", "lsl__eda": "eda", "strap__address": ADDRESS}
            eeg, _, eda = simulate(lambda _: REST, eeg_rate_hz=250.0, shimmer_rate_hz=32.0)
            self._add("lsl.eeg", parts.Stream(ledger, eeg, "uV"))
            self._add("lsl.eda", parts.Stream(ledger, eda, "uS"))
            self._add("strap", parts.Strap(ledger))
        else:
            lab.devices()
            for name in lab.rig.links:
                self._add(name, parts.Board(ledger, lab.rig, name))
        self._add_program("daemon", "run")
        if "voice" in ledger.targets:
            self._add_program("voice", "voice", voice__input="browser")
            self._add("page", parts.Page(ledger))
        self.listener.wait_online()
        self._add("requests", parts.Requests(ledger, self.listener))

    def begin_session(self):
        self.parts["requests"].ask("session_start", pseudonym=f"P{next(self._sessions):04}")
        self._recover()

    def endure(self, spell):
        """A sentence that is spoken in the midst must outlast the daemon and the broker."""
        requests, page, began_s = self.parts["requests"], self.parts.get("page"), time.monotonic()
        n_spoken, is_heard = len(requests.spoken), page is not None
        for n, strike in enumerate(spell):
            time.sleep(max(0, began_s + strike.start_s - time.monotonic()))
            self.parts[strike.target].strike(strike)
            is_heard &= strike.target not in ("page", "voice") or strike.kind in fault_plan.HARMLESS
            if page and n == len(spell) // 3:
                page.speak()
        time.sleep(max(0, began_s + SPELL_S + 0.5 - time.monotonic()))
        if is_heard:
            self._expect("a turn from the spell", lambda: len(requests.spoken) > n_spoken)
        self._recover()
        self.ledger.counts["spells"] += 1
        for name in {"daemon", "voice"} & self.parts.keys():
            its = psutil.Process(self.parts[name].process.popen.pid)
            own_mb = (its.memory_info().rss - its.memory_info().shared) / 1e6
            self.usages[name].append((own_mb, its.num_threads(), its.num_fds()))

    def _recover(self):
        requests, since_s = self.parts["requests"], time.monotonic()
        waiting = {*requests.waiting}
        self._expect("a reply to each request", lambda: waiting.isdisjoint([*requests.waiting]))
        if page := self.parts.get("page"):
            self._hear("the microphone", "health", lambda its: audit.is_back("page", its))
            n_spoken, since_s = len(requests.spoken), time.monotonic()
            page.speak()
            self._expect("a spoken turn", lambda: len(requests.spoken) > n_spoken)
            self._expect("a spoken reply", lambda: page.answered_s > since_s)
        for source, signal in self.ledger.signals:
            self._hear(
                f"{source}'s {signal}", "affect", lambda a, s=signal: audit.has_opinion(a, s)
            )

    def _hear(self, what, topic, test):
        heard, first = self.listener.heard, len(self.listener.heard)
        self._expect(what, lambda: any(test(its[2]) for its in heard[first:] if its[1] == topic))

    def _expect(self, what, condition):
        try:
            live.wait_until(condition, _PATIENCE_S)
        except AssertionError:
            when = self.ledger.when(time.monotonic())
            self.ledger.problems.append(f"{when}: waited in vain for {what}")

    def _add(self, name, part):
        self.parts[name] = self.lab.enter(part)

    def _add_program(self, name, command, **settings):
        settings |= self.lab.settings
        self._add(name, parts.Program(self.ledger, name, lambda: live.start(command, **settings)))


def _audited(ledger, heard, paths):
    unix_s = time.time() - time.monotonic()
    published = sorted(((b["time"] - unix_s, t, b) for _, t, b in heard), key=lambda its: its[0])
    firsts_s = {b["boot_id"]: at_s for at_s, topic, b in reversed(published) if topic == "health"}
    problems, events, stored = [*ledger.problems, *audit.bad_logs(ledger)], [], []
    for path in paths:
        events += Session(path).events()
        stored += (its := [*Session(path).messages()])
        problems += audit.wrong_replay(ledger, its, replayed(path))
        if (export := live.affectd("export", path, "--out", path.with_suffix(""))).returncode:
            problems.append(f"{path.name} cannot be exported: {export.stderr}")
        ledger.counts["sessions"] += 1
    problems += audit.trusted_dead(ledger, published)
    problems += audit.lost_samples(ledger, events, sorted(firsts_s.values()))
    problems += audit.lost_requests(ledger, events, published)
    problems += audit.lost_messages(ledger, stored, published)
    return problems, [*audit.recoveries_s(ledger, published)]


def run(setup, seed, n_spells=None, seconds=math.inf, spared=()):
    """It needs a process of its own. The files of a run that found problems are kept."""
    ledger, folder = audit.Ledger(SETUPS[setup], seed), Path(tempfile.mkdtemp(prefix="faults-"))
    with contextlib.ExitStack() as stack:
        runtime = stack.enter_context(tempfile.TemporaryDirectory(dir="/dev/shm"))
        os.environ.update(STATE_DIRECTORY=str(folder / "state"), RUNTIME_DIRECTORY=runtime)
        its = Run(lab := Lab(folder, stack), ledger)
        its.begin_session()
        ledger.from_s = time.monotonic()
        for n, spell in enumerate(
            itertools.islice(fault_plan.spells(ledger.targets, seed), n_spells)
        ):
            if time.monotonic() > ledger.from_s + seconds:
                break
            if n and not spared and n % _SPELLS_IN_A_SESSION == 0:
                its.begin_session()
            its.endure([strike for strike in spell if strike[:2] not in spared])
            print(
                f"{setup}: spell {n + 1}, {ledger.when(time.monotonic())}",
                *ledger.problems[-1:],
                file=sys.stderr,
            )
        ledger.until_s = time.monotonic() - 2
    problems, recoveries_s = _audited(ledger, its.listener.heard, sorted(lab.sessions()))
    if problems:
        for name, log in ledger.logs.items():
            (folder / f"{name}.log").write_text(log)
        problems.append(f"its sessions and logs are in {folder}")
    else:
        shutil.rmtree(folder)
    problems = [f"{setup}: {problem}" for problem in problems]
    return Outcome(ledger.strikes, problems, ledger.counts, recoveries_s, dict(its.usages))


def run_both(seed, **length):
    """Prints what was done and found, and returns each set-up's outcome."""
    workload.RECIPE.extractor(workload.CONFIG.window.length_s, 50).warm_up()
    began_s, spawn = time.monotonic(), multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(len(SETUPS), spawn) as pool:
        runs = {setup: pool.submit(run, setup, seed, **length) for setup in SETUPS}
    outcomes = {setup: its.result() for setup, its in runs.items()}
    kinds, backs_s = defaultdict(Counter), defaultdict(list)
    for outcome in outcomes.values():
        for strike in outcome.strikes:
            kinds[strike.target][strike.kind] += 1
        for target, back_s in outcome.recoveries_s:
            backs_s[target].append(back_s)
    print(
        f"{workload.machine()}; simulated people, emulated devices; seed {seed}\n"
        f"{sum(its.total() for its in kinds.values())} faults in "
        f"{(time.monotonic() - began_s) / 60:.0f} minutes"
    )
    for target, counts in sorted(kinds.items()):
        print(f"  {target}:", ", ".join(f"{n} {kind}" for kind, n in counts.most_common()))
    print("Seconds from the end of a lone outage until health showed it over (median, most)")
    for target, its in sorted(backs_s.items()):
        print(f"  {target}: {statistics.median(its):.1f}, {max(its):.1f}, of {len(its)}")
    checked = sum((its.counts for its in outcomes.values()), Counter())
    print("Checked", ", ".join(f"{n} {what}" for what, n in checked.items()))
    problems = [problem for its in outcomes.values() for problem in its.problems]
    print(f"{len(problems)} problems (target 0)", *problems, sep="\n  ")
    return outcomes


def main(n_faults=10_000, seed=1):
    outcomes = run_both(seed, n_spells=math.ceil(n_faults / FAULTS_IN_A_SPELL / len(SETUPS)))
    return any(its.problems for its in outcomes.values())


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
