"""The order in which one participant meets the conditions and the topics."""

import hashlib
import math
import re
from collections import Counter
from typing import Literal, NamedTuple

from edge.study.protocol import FormName, Protocol, Topic
from edge.wire.requests import ConditionName


class Step(NamedTuple):
    kind: Literal["talk"] | FormName
    condition: ConditionName
    topic: Topic | None

    def __str__(self) -> str:
        return " ".join([self.kind, self.condition, *([self.topic.name] if self.topic else [])])


def balanced_square(size: int) -> list[list[int]]:
    """Williams's design: each number is in each place, and follows each other, equally often."""
    first = [(place + 1) // 2 if place % 2 else -(place // 2) for place in range(size)]
    rows = [[(entry + shift) % size for entry in first] for shift in range(size)]
    return rows + [row[::-1] for row in rows] if size % 2 and size > 1 else rows


def cycle(protocol: Protocol) -> int:
    """After this many participants, each order of conditions has met each order of topics."""
    sets = _sets(protocol)
    orders = len(balanced_square(len(protocol.conditions)))
    return orders * len(sets) * len(balanced_square(len(sets[0])))


def blocks(protocol: Protocol, pseudonym: str) -> list[tuple[ConditionName, list[Topic]]]:
    sets, number = _sets(protocol), _number(pseudonym)
    condition_rows = balanced_square(len(protocol.conditions))
    topic_rows = balanced_square(len(sets[0]))
    first_set, condition_row = divmod(number, len(condition_rows))
    # Both squares advance with each participant, so that a small sample is balanced too. The topics
    # slip a row whenever the two come round together, or they would always pair up the same way.
    topic_row = number + number // math.lcm(len(condition_rows) * len(sets), len(topic_rows))
    found = []
    for block, condition in enumerate(condition_rows[condition_row]):
        topics = sets[(first_set + block) % len(sets)]
        row = topic_rows[(topic_row + block * len(condition_rows)) % len(topic_rows)]
        found.append((protocol.conditions[condition], [topics[n] for n in row]))
    return found


def steps(protocol: Protocol, pseudonym: str) -> list[Step]:
    found: list[Step] = []
    for condition, topics in blocks(protocol, pseudonym):
        for topic in topics:
            found += [Step("talk", condition, topic), Step("after_topic", condition, topic)]
        if protocol.after_agent:
            found.append(Step("after_agent", condition, None))
    return found


def _number(pseudonym: str) -> int:
    if digits := re.search(r"\d+$", pseudonym):
        return int(digits[0]) - 1
    return int.from_bytes(hashlib.sha256(pseudonym.encode()).digest()[:8])


def _sets(protocol: Protocol) -> list[list[Topic]]:
    """All the topics, or a share for each condition with the same states in the same places."""
    if not protocol.split_topics:
        return [protocol.topics]
    states = list(Counter(topic.state for topic in protocol.topics))
    by_state = sorted(protocol.topics, key=lambda topic: states.index(topic.state))
    return [by_state[n :: len(protocol.conditions)] for n in range(len(protocol.conditions))]
