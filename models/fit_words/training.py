"""Fitting the network, and then the temperature of each of its heads."""

import logging
import random
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from edge.modalities.words import heads
from models.fit_words.examples import Example
from models.fit_words.network import Logits, Network

log = logging.getLogger(__name__)

_BATCH_TOKENS, _MOST_IN_A_BATCH = 1024, 40
_BASE_RATE, _HEAD_RATE, _LAYER_DECAY = 1.8e-4, 1e-3, 0.93
_HEAD_EPOCHS, _HEAD_BATCHES = 6, 160
_FLAG_WEIGHTS = {"felt": 1.2, "high": 4.0, "aroused": 0.5, "unfinished": 2.0}
_OTHER_FLAGS = 0.8
_CHOICE_WEIGHTS = {"emotion": 0.4, "need": 0.15, "situation": 0.4, "risk": 2.0}
_SHARPNESS = 12.0
_KEPT_OF_TUNING = 0.8


class Encoded(NamedTuple):
    """A batch's states and roles, and those of its replies if it has any."""

    batch: Sequence[Example]
    turns: tuple[Tensor, Tensor]
    replies: tuple[Tensor, Tensor] | None


def fit(network: Network, epochs: Sequence[Sequence[Example]], seed: int) -> None:
    """First the heads alone, so that their first errors do not undo what the base knows."""
    rng = random.Random(seed)
    untuned = {name: its.clone() for name, its in network.base.named_parameters()}
    batches = [batch for epoch in epochs for batch in batched(epoch, rng)]
    fit_heads(network, _frozen(network, batches, rng), rng)
    groups = [
        {"params": layer.parameters(), "lr": _BASE_RATE * _LAYER_DECAY**depth}
        for depth, layer in enumerate(reversed(network.base.encoder.layer))
    ]
    groups.append({"params": _heads(network), "lr": _HEAD_RATE})
    _descend(network, groups, (encode(network, batch) for batch in batches), len(batches))
    # Tuning overfits to how a model writes. Going part of the way back reads real people better
    # (Wortsman et al. 2022, arXiv:2109.01903).
    for name, tuned in network.base.named_parameters():
        tuned.data.lerp_(untuned[name].data, 1 - _KEPT_OF_TUNING)


def _frozen(
    network: Network, batches: Sequence[Sequence[Example]], rng: random.Random
) -> list[Encoded]:
    with torch.no_grad():
        chosen = rng.sample(batches, min(len(batches), _HEAD_BATCHES))
        return [encode(network, batch) for batch in chosen]


def fit_heads(network: Network, frozen: Sequence[Encoded], rng: random.Random) -> None:
    means = torch.cat([
        (states * (roles > 0)[..., None]).sum(1) / (roles > 0).sum(1, keepdim=True)
        for states, roles in (its.turns for its in frozen)
    ])  # fmt: skip
    network.centre[:], network.spread[:] = means.mean(0), 2 * means.std(0)
    steps = [its for _ in range(_HEAD_EPOCHS) for its in rng.sample(frozen, len(frozen))]
    _descend(network, [{"params": _heads(network), "lr": 3 * _HEAD_RATE}], steps, len(steps))


def _heads(network: Network) -> list[Tensor]:
    return [its for name, its in network.named_parameters() if not name.startswith("base.")]


def _descend(
    network: Network, groups: list[dict[str, Any]], steps: Iterable[Encoded], count: int
) -> None:
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / count / 0.05, 1 - step / count)
    )
    losses = []
    for encoded in steps:
        loss = _loss(network, encoded)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 5.0, foreach=True)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
        losses.append(loss.item())
        if len(losses) % (tenth := max(count // 10, 1)) == 0:
            log.info("Step %d of %d: loss %.3f", len(losses), count, sum(losses[-tenth:]) / tenth)


def encode(network: Network, batch: Sequence[Example]) -> Encoded:
    def states(rows: Sequence[tuple[list[int], list[int]]]) -> tuple[Tensor, Tensor]:
        ids, roles = (_padded([torch.tensor(row[at]) for row in rows], 0) for at in (0, 1))
        return network.states(ids, roles), roles

    replies = [heads.framed(its.reply, role=heads.REPLY) for its in batch if its.reply]
    turns = states([(example.ids, example.roles) for example in batch])
    return Encoded(batch, turns, states(replies) if replies else None)


def calibrate(network: Network, examples: Sequence[Example]) -> None:
    """Temperature scaling. A head with too few examples of each kind is left as it is."""
    batches = batched(examples, random.Random(0))
    with torch.no_grad():
        found = [network.logits(*encode(network, batch).turns) for batch in batches]
    flags, choices = _targets([example for batch in batches for example in batch])
    tried, logits = torch.linspace(0.3, 1.5, 49), torch.cat([its.flags for its in found])
    for at in range(len(heads.FLAGS)):
        if (
            min((flags[:, at] > 0.5).sum(), ((flags[:, at] >= 0) & (flags[:, at] < 0.5)).sum())
            >= 30
        ):
            losses = [_binary(scale * logits[:, at], flags[:, at]).sum() for scale in tried]
            network.scales[at] = tried[torch.stack(losses).argmin()]
    for at, name in enumerate(heads.CHOICES, len(heads.FLAGS)):
        logits = torch.cat([its.choices[name] for its in found])
        losses = [_choice(scale * logits, choices[name]) for scale in tried]
        network.scales[at] = tried[torch.stack(losses).argmin()]


def batched(examples: Sequence[Example], rng: random.Random) -> list[list[Example]]:
    """Of like length, to spare padding. Turns with replies go together, as each other's foils."""
    batches: list[list[Example]] = [[]]
    for example in sorted(examples, key=lambda e: (bool(e.reply), len(e.ids) + 6 * rng.random())):
        room = min(_BATCH_TOKENS // len(example.ids), _MOST_IN_A_BATCH)
        if len(batches[-1]) >= max(room, 32 * bool(example.reply)):
            batches.append([])
        batches[-1].append(example)
    rng.shuffle(batches)
    return batches


def _loss(network: Network, encoded: Encoded) -> Tensor:
    batch, found = encoded.batch, network.logits(*encoded.turns)
    flags, choices = _targets(batch)
    weights = torch.tensor([_FLAG_WEIGHTS.get(flag, _OTHER_FLAGS) for flag in heads.FLAGS])
    loss = (_binary(found.flags, flags) * weights).sum()
    for name, weight in _CHOICE_WEIGHTS.items():
        loss = loss + weight * _choice(found.choices[name], choices[name])
    tokens = _padded([torch.tensor(example.tokens) for example in batch], -1.0)
    each = _binary(found.tokens, tokens).sum(1) / (tokens >= 0).sum(1).clamp(min=4)
    rated = 0.5 * ("concepts" in network.parts)
    loss = loss + (each * torch.tensor([1.5, 2.0, rated, rated])).sum()
    if "needs" in network.parts:
        loss = loss + 0.1 * _alignment(found)
    if encoded.replies:
        answered = [at for at, example in enumerate(batch) if example.reply]
        cosines = found.vector[answered] @ network.logits(*encoded.replies).vector.T
        loss = loss + 0.6 * _choice(_SHARPNESS * cosines, torch.arange(len(answered)))
    return loss / 32  # Not the batch's size, or a long turn would count for more than a short.


def _alignment(found: Logits) -> Tensor:
    """CASE's: a turn's cognition is to be nearer its own affect than another turn's."""
    own, other = (
        functional.cosine_similarity(found.cognition, affect)
        for affect in (found.affect, found.affect.roll(1, 0))
    )
    return functional.softplus(_SHARPNESS * (other - own)).sum()


def _padded(rows: list[Tensor], value: float) -> Tensor:
    return torch.nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=value)


def _targets(batch: Sequence[Example]) -> tuple[Tensor, dict[str, Tensor]]:
    flags = [[float(e.targets.get(flag, -1)) for flag in heads.FLAGS] for e in batch]
    choices = {
        name: [labels.index(str(e.targets[name])) if name in e.targets else -1 for e in batch]
        for name, labels in heads.CHOICES.items()
    }
    return torch.tensor(flags), {name: torch.tensor(its) for name, its in choices.items()}


def _binary(logits: Tensor, targets: Tensor) -> Tensor:
    each = functional.binary_cross_entropy_with_logits(logits, targets.clamp(0), reduction="none")
    return each * (targets >= 0)


def _choice(logits: Tensor, targets: Tensor) -> Tensor:
    return functional.cross_entropy(logits, targets, ignore_index=-1, reduction="sum")
