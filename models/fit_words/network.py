"""The encoder and its heads, with a small version each of KEMP, CASE and CARE."""

from collections.abc import Collection
from typing import NamedTuple

import torch
from torch import Tensor, nn
from transformers import AutoModel

from edge.modalities.words import heads

BASE = "intfloat/e5-small-v2"
PARTS = ("concepts", "needs", "causes")
"""KEMP, CASE and CARE."""
_WIDTH = 384
_FROZEN_LAYERS = 3
_NEVER = -1e4
_PHRASES, _WORDING_SHARE = 524_287, 0.4
_N_FEELING = 4
"""The first flags, which are read from the feeling's vector."""


class Logits(NamedTuple):
    flags: Tensor
    choices: dict[str, Tensor]
    tokens: Tensor
    """Of the cause, a mention, and a word's intensity and valence."""
    weights: Tensor
    vector: Tensor
    cognition: Tensor
    affect: Tensor


class Network(nn.Module):  # type: ignore[misc]
    def __init__(self, without: Collection[str] = ()) -> None:
        super().__init__()
        self.parts = [part for part in PARTS if part not in without]
        # Dropout would double the cost on a CPU, and the examples are already varied.
        self.base = AutoModel.from_pretrained(
            BASE, attn_implementation="eager", hidden_dropout_prob=0.0,
            attention_probs_dropout_prob=0.0, add_pooling_layer=False,
        )  # fmt: skip
        for lower in (self.base.embeddings, *self.base.encoder.layer[:_FROZEN_LAYERS]):
            lower.requires_grad_(False)
        self.register_buffer("roles", 0.08 * torch.randn(heads.REPLY + 1, _WIDTH))
        self.roles[heads.TURN] = 0
        # The base's states differ little from their mean, which would make the heads learn slowly.
        self.register_buffer("centre", torch.zeros(_WIDTH))
        self.register_buffer("spread", torch.ones(_WIDTH))
        self.tokens, self.alarm = nn.Linear(_WIDTH, 4), nn.Linear(_WIDTH, 1)
        self.sharpness = nn.Parameter(torch.tensor(4.0))
        self.choices = nn.ModuleDict(
            {name: nn.Linear(_WIDTH, len(labels)) for name, labels in heads.CHOICES.items()}
        )
        known = len(heads.CHOICES["situation"]) + len(heads.CHOICES["need"])
        self.cognition, self.gate = nn.Linear(known, _WIDTH), nn.Linear(2 * _WIDTH, 1)
        self.feeling = nn.Linear(_WIDTH, _N_FEELING)
        self.flags = nn.Linear(2 * _WIDTH, len(heads.FLAGS) - _N_FEELING - 1)
        self.ending = nn.Linear(2 * _WIDTH, 1)
        self.flags.bias.data.fill_(-3.0)  # Each is rare.
        self.vector = nn.Linear(2 * _WIDTH, heads.VECTOR_WIDTH)
        self.register_buffer("scales", torch.ones(len(heads.FLAGS) + len(heads.CHOICES)))
        self.register_buffer("wording", torch.zeros(_PHRASES + 1))
        self.register_buffer("wording_bias", torch.zeros(1))

    def states(self, ids: Tensor, roles: Tensor) -> Tensor:
        states = self.base.embeddings(ids, torch.zeros_like(ids)) + self.roles[roles]
        hidden = (roles == heads.PADDING)[:, None, None] * _NEVER
        with torch.autocast("cpu", torch.bfloat16, self.training):
            return self.base.encoder(states, hidden)[0]

    def logits(self, states: Tensor, roles: Tensor) -> Logits:
        states = (states - self.centre) / self.spread
        elsewhere = ((roles != heads.TURN) & (roles != heads.REPLY)) * _NEVER
        tokens = self.tokens(states)
        affect = mean = _pooled(states, elsewhere.softmax(1))
        # KEMP: a word counts by the emotional intensity that it is taken to have.
        weights = (self.sharpness * tokens[..., 2].sigmoid() + elsewhere).softmax(1)
        if "concepts" in self.parts:
            affect = affect + _pooled(states, weights)
        # CARE: the cause, wherever in the conversation it stands, informs feeling and reply.
        if "causes" in self.parts:
            shares = tokens[..., 0].sigmoid() * ((roles == heads.TURN) | (roles == heads.EARLIER))
            affect = affect + _pooled(states, shares / (1 + shares.sum(1, keepdim=True)))
        # CASE: the situation and need are aligned with the feeling, and gated into it.
        choices = {name: self.choices[name](mean) for name in ("situation", "need")}
        cognition = self.cognition(torch.cat([its.softmax(1) for its in choices.values()], 1))
        felt = affect
        if "needs" in self.parts:
            felt = affect + self.gate(torch.cat([affect, cognition], 1)).sigmoid() * cognition
        choices["emotion"] = self.choices["emotion"](felt)
        # A disclosure may be a few words in a long turn, which a mean would drown.
        alarming = (self.alarm(states)[..., 0] + elsewhere).softmax(1)
        choices["risk"] = self.choices["risk"](_pooled(states, alarming))
        flags = [self.feeling(felt), self.flags(torch.cat([mean, states[:, 0]], 1))]
        own = (elsewhere == 0).float()
        to_go = own.sum(1, keepdim=True) - own.cumsum(1)
        last_word, closing = (_pooled(states, (to_go == left).float() * own) for left in (1, 0))
        flags.append(self.ending(torch.cat([last_word, closing], 1)))
        vector = nn.functional.normalize(self.vector(torch.cat([felt, mean], 1)))
        return Logits(torch.cat(flags, 1), choices, tokens, weights, vector, cognition, affect)

    def forward(self, ids: Tensor, roles: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """What the reader is given: calibrated probabilities, each token's, and the vector."""
        found, n_flags = self.logits(self.states(ids, roles), roles), len(heads.FLAGS)
        p = [(found.flags * self.scales[:n_flags]).sigmoid()]
        for at, name in enumerate(heads.CHOICES, n_flags):
            logits = found.choices[name] * self.scales[at]
            if name == "risk":
                odds = self.wording[phrases(ids, roles)].sum(1, keepdim=True) + self.wording_bias
                logits = (1 - _WORDING_SHARE) * logits
                logits = torch.cat([logits[:, :1] - _WORDING_SHARE * odds, logits[:, 1:]], 1)
            p.append(logits.softmax(1))
        columns = torch.cat([found.tokens[..., :2].sigmoid(), found.weights[..., None]], 2)
        return torch.cat(p, 1), columns, found.vector


def phrases(ids: Tensor, roles: Tensor) -> Tensor:
    """A hash of each run of one to three of the turn's tokens, or zero for none or a repeat."""
    runs = [ids]
    for _ in range(2):
        before = torch.cat([ids[:, :1], runs[-1][:, :-1]], 1)
        runs.append((before * 40_503 + ids) % _PHRASES)
    found = torch.cat([(run + 1) * (roles == heads.TURN).long() for run in runs], 1).sort(1)[0]
    return found * (found != found.roll(1, 1)).long()


def _pooled(states: Tensor, shares: Tensor) -> Tensor:
    return (states * shares[..., None]).sum(1)
