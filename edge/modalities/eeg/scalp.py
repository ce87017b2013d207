"""From each channel's band power to features of the whole head and of its regions."""

import math
import re
from functools import lru_cache

import numpy as np

from edge.dsp.integrity import Mask
from edge.dsp.jit import kernel
from edge.dsp.spectrum import Indices
from firmware_bridge.stream import Floats

BANDS = ("delta", "theta", "alpha", "beta", "gamma")
_REGIONS = {
    "frontal": ("Fp", "AF", "F"),
    "central": ("FC", "C", "CP", "FT", "T", "TP"),
    "posterior": ("P", "PO", "O", "I"),
}
RELATIVE = tuple(f"rel_{band}" for band in BANDS)
REGIONAL = tuple(f"{region}_{band}" for region in _REGIONS for band in BANDS[1:4])
FEATURES = (*RELATIVE, *REGIONAL, "frontal_asymmetry")

_N_BANDS, _N_REGIONS, _N_FEATURES = len(BANDS), len(_REGIONS), len(BANDS) + len(FEATURES)
_ALPHA = BANDS.index("alpha")


@lru_cache(maxsize=8)
def layout(sites: tuple[str, ...]) -> tuple[Indices, Indices]:
    """Each channel's region, and for a left frontal one its twin on the right; else -1."""
    region_of = {row: n for n, rows in enumerate(_REGIONS.values()) for row in rows}
    regions, twins = np.full(len(sites), -1), np.full(len(sites), -1)
    for c, site in enumerate(sites):
        if found := re.fullmatch(r"(\D+)(z|\d+)", site):
            row, place = found.groups()
            regions[c] = region_of.get(row, -1)
            if regions[c] == 0 and place != "z" and int(place) % 2:
                twin = f"{row}{int(place) + 1}"
                twins[c] = sites.index(twin) if twin in sites else -1
    return regions, twins


@kernel
def features(power: Floats, used: Mask, regions: Indices, twins: Indices) -> tuple[Floats, float]:
    """The mean power of each band, then FEATURES; and the total. A region with no channel is NaN.

    Asymmetry is ln(right) − ln(left) of alpha power, averaged over frontal pairs (Allen et al.
    2004, Biological Psychology 67:183).
    """
    out, in_region = np.zeros(_N_FEATURES), np.zeros(_N_REGIONS)
    regional = 2 * _N_BANDS
    channels = pairs = total = 0.0
    for c in range(used.size):
        if not used[c]:
            continue
        channels += 1
        for band in range(_N_BANDS):
            out[band] += power[band, c]
            total += power[band, c]
        if regions[c] >= 0:
            in_region[regions[c]] += 1
            for band in range(3):
                out[regional + 3 * regions[c] + band] += power[1 + band, c]
        if twins[c] >= 0 and used[twins[c]] and min(power[_ALPHA, c], power[_ALPHA, twins[c]]) > 0:
            out[-1] += math.log(power[_ALPHA, twins[c]] / power[_ALPHA, c])
            pairs += 1
    for band in range(_N_BANDS):
        out[_N_BANDS + band] = out[band] / total
        out[band] /= channels
    for i in range(3 * _N_REGIONS):
        out[regional + i] /= in_region[i // 3]
    out[-1] /= pairs
    return out, total / channels
