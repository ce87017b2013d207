"""EEG as the engine knows it."""

import numpy as np

from edge.dsp.integrity import dead_channels, is_moving
from edge.modalities.base import NEGLIGIBLE, Modality
from edge.modalities.eeg import scalp
from edge.modalities.eeg.features import FEATURES, RAIL_MARGIN, overall, read

_NEGLIGIBLE = np.array([1.0 if name == "frontal_asymmetry" else NEGLIGIBLE for name in FEATURES])

EEG = Modality(
    name="eeg",
    label="EEG",
    unit="uV",
    features=FEATURES,
    read=lambda x, unknown, stream, how: read(
        x, unknown, stream, how.mains_hz, rejects_artefacts=how.rejects_artefacts
    ),
    check=lambda rows, stream: overall(dead_channels(rows, stream, RAIL_MARGIN), stream),
    is_lively=lambda block, stream: is_moving(block, stream, RAIL_MARGIN),
    least_rate_hz=98.0,  # 100, less a little for a rate that is measured from timestamps.
    has_sites=True,
    most_channels=256,
    negligible=lambda _: _NEGLIGIBLE,
    additions={
        "frontal asymmetry": ("frontal_asymmetry",),
        "regional power": scalp.REGIONAL,
        "relative power": scalp.RELATIVE,
    },
    note="Speaking disturbs EEG, so a condition in which people talk more can differ for that "
    "alone.",
)
