"""Mixed faults from the devices' bytes to the wire: python -m bench.faults [FAULTS [SEED]].

One daemon for each profile gets the same batches. An exception anywhere, or a NaN in a message,
ends the run. Hops are a second apart, so that even a short outage is looked at.
"""

import bisect
import contextlib
import sys
from collections import Counter

from bench import fault_plan, virtual_devices, workload
from bench.virtual_daemon import SteppedDaemon
from edge.config.settings import Config
from edge.modalities.table import MODALITIES

PROFILES = ("default", "paper")


class Audit:
    """Holds one daemon's messages against the schedule."""

    def __init__(self, plan):
        self.counts = Counter()
        self.violations = []
        self.long_spells = [
            spell
            for spell in plan
            if spell.quiet_until_s - spell.quiet_from_s >= fault_plan.RECOVERY_S
        ]
        self._outages = fault_plan.Outages(fault_plan.faults_of(plan))
        self._whole_s = []  # When all three signals had an opinion.

    def see(self, now_s, topic, message):
        if topic not in ("health", "affect"):
            return
        self.counts[topic] += 1
        dead = [signal for signal in MODALITIES if self._outages.is_dead(signal, now_s)]
        self.counts[f"dead in {topic}"] += len(dead)
        if topic == "health":
            devices = message["devices"]
            quality = {s: q for device in devices.values() for s, q in device["quality"].items()}
            trusted = [s for s in dead if quality[s]["usable"]]
        else:
            trusted = self._see_affect(now_s, message, dead)
        self.violations += [f"{now_s:.2f} s: {topic} trusts dead {what}" for what in trusted]

    def _see_affect(self, now_s, affect, dead):
        modalities = affect["modalities"]
        heard = [s for s, m in modalities.items() if (m["arousal"], m["valence"]) != (None, None)]
        if len(heard) == len(MODALITIES):
            self._whole_s.append(now_s)
        self.counts["carried on"] += bool(dead and heard)
        trusted = [signal for signal in dead if signal in heard or modalities[signal]["usable"]]
        if len(dead) == len(MODALITIES):
            trusted += [axis for axis in ("arousal", "valence") if affect[axis]["known"]]
        return trusted

    @property
    def recovered(self):
        """The long quiet spells at whose last hop every signal had an opinion."""
        whole_s = self._whole_s
        return [
            spell
            for spell in self.long_spells
            if bisect.bisect(whole_s, spell.quiet_until_s - 1.5)
            < bisect.bisect(whole_s, spell.quiet_until_s)
        ]

    @property
    def has_passed(self):
        is_empty = not (self.counts["dead in health"] and self.counts["dead in affect"])
        return not self.violations and not is_empty and self.recovered == self.long_spells


def run(plan, seed):
    """An audit for each profile."""
    audits = {profile: Audit(plan) for profile in PROFILES}
    with contextlib.ExitStack() as stack:
        daemons = {
            profile: stack.enter_context(
                SteppedDaemon(
                    Config(profile=profile, window={"hop_s": 1}, baseline={"seconds": 20})
                )
            )
            for profile in PROFILES
        }
        batches = virtual_devices.batches(fault_plan.faults_of(plan), plan[-1].quiet_until_s, seed)
        for now_s, events in stack.enter_context(contextlib.closing(batches)):
            for profile, daemon in daemons.items():
                for published in daemon.step(now_s, events):
                    audits[profile].see(*published)
    return audits


def main(n_faults=1000, seed=1):
    plan = fault_plan.spells(n_faults, seed)
    audits = run(plan, seed)
    pairs = {(fault.device, fault.kind) for fault in fault_plan.faults_of(plan)}
    print(
        f"{workload.machine()}; seed {seed}\n{n_faults} faults in {len(plan)} spells over "
        f"{plan[-1].quiet_until_s / 3600:.1f} simulated hours, {len(pairs)} of "
        f"{len(fault_plan.PAIRS)} pairs of device and kind: no crash, no NaN"
    )
    for profile, audit in audits.items():
        counts = audit.counts
        print(
            f"{profile:8} dead signals trusted: {len(audit.violations)} (target 0), of "
            f"{counts['dead in health']} in {counts['health']} health reports and "
            f"{counts['dead in affect']} in {counts['affect']} estimates\n"
            f"{'':8} the other device carried on in {counts['carried on']} estimates; all three "
            f"signals were back after {len(audit.recovered)} of {len(audit.long_spells)} long "
            "quiet spells (target all)"
        )
        for violation in audit.violations[:10]:
            print(f"{'':8} {violation}")
        for spell in [s for s in audit.long_spells if s not in audit.recovered][:10]:
            print(f"{'':8} {spell.quiet_until_s:.2f} s: not back after {spell.faults}")
    return not all(audit.has_passed for audit in audits.values())


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
