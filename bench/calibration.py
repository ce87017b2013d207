"""How often a simulated person passes a calibration: python -m bench.calibration [PEOPLE]."""

import sys

from tests.learn.prompted import passes

if __name__ == "__main__":
    people = int(sys.argv[1]) if len(sys.argv) > 1 else 100
    for name, follows, count in (("follow", True, people // 5), ("ignore", False, people)):
        passed = [passes(seed, follows=follows) for seed in range(count)]
        print(
            f"Of {count} simulated people who {name} the prompts, {sum(map(any, passed))} pass on "
            f"an axis and {sum(map(all, passed))} on both."
        )
