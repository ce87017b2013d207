"""The danger that a turn's bare wording suggests, by naive Bayes and logistic regression.

The network misses some plain disclosures and fears some harmless turns. This errs elsewhere, so the
two together catch more for as many false alarms (after Wang and Manning 2012, ACL P12-2018).
"""

from collections.abc import Sequence

import numpy as np
import torch
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression

from models.fit_words.examples import Example
from models.fit_words.network import Network, phrases

_C = 0.2


def fit(network: Network, examples: Sequence[Example]) -> None:
    known = [example for example in examples if "risk" in example.targets]
    is_risk = np.array([example.targets["risk"] != "no_risk" for example in known])
    each = [phrases(torch.tensor([its.ids]), torch.tensor([its.roles]))[0] for its in known]
    each = [places[places > 0] for places in each]
    rows = np.repeat(np.arange(len(each), dtype=np.int32), [len(places) for places in each])
    columns, shape = torch.cat(each).int().numpy(), (len(each), len(network.wording))
    counts = csr_array((np.ones(len(rows)), (rows, columns)), shape)
    risky, safe = counts[is_risk].sum(0), counts[~is_risk].sum(0)
    ratios = np.log((risky + 0.2) / risky.sum() / ((safe + 1) / safe.sum()))
    model = LogisticRegression(C=_C, solver="liblinear").fit(counts * ratios, is_risk)
    network.wording[:] = torch.tensor(model.coef_[0] * ratios)
    network.wording_bias.fill_(model.intercept_[0])
