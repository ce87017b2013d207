"""EEG as the engine knows it."""

import numpy as np

from edge.dsp.integrity import dead_channels, is_moving
from edge.modalities.base import NEGLIGIBLE, Cleaning, Fitting, Modality, Tracing
from edge.modalities.eeg import scalp
from edge.modalities.eeg.features import FEATURES, RAIL_MARGIN, clean, overall, read, sizes_uv
from firmware_bridge.stream import Floats, Stream

_NEGLIGIBLE = np.array([1.0 if name == "frontal_asymmetry" else NEGLIGIBLE for name in FEATURES])

_SHARED_LEADS = "Check the reference (SRB) and bias electrodes first: every channel needs them."


def _sizes_uv(x: Floats, stream: Stream, how: Cleaning) -> Floats:
    return sizes_uv(clean(x, stream.rate_hz, how.mains_hz), stream.rate_hz)


_FITTING = Fitting(
    window_s=5.0,
    advice={
        "railed": f"Most channels are railed. {_SHARED_LEADS}",
        "flat": f"Most channels are flat or all alike. {_SHARED_LEADS}",
        "noisy": f"Most channels are noisy. {_SHARED_LEADS}",
        "motion": "Movement spoils it. Ask the person to sit still and relax the jaw.",
    },
    channel_advice={
        "railed": "Reseat the electrode and check its lead. If it stays railed, lower eeg.gain.",
        "flat": "Check that its lead is on the right pin and is not shorted to the reference.",
        "noisy": "Part the hair, add gel or press it down, and keep its lead away from mains "
        "cables.",
        "open": "No current flows. Check its lead, and that it touches the scalp.",
        "poor": "High impedance. Part the hair, clean the skin, and add gel or press it down.",
    },
    sizes_uv=_sizes_uv,
)
EEG = Modality(
    name="eeg",
    label="EEG",
    unit="uV",
    features=FEATURES,
    read=lambda x, unknown, stream, how: read(
        x, unknown, stream, how.mains_hz, how.spoken, rejects_artefacts=how.rejects_artefacts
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
    # Not beta or gamma: they rise with arousal, but far more with a tense jaw.
    with_arousal={"psd_alpha": -1, "posterior_alpha": -1, "frontal_theta": 1},
    fitting=_FITTING,
    tracing=Tracing(
        length_s=5.0,
        clean=lambda x, stream, how: clean(x, stream.rate_hz, how.mains_hz),
        note=lambda _: "1 to 45 Hz, without mains hum",
    ),
    note="Speaking disturbs EEG, so a condition in which people talk more can differ for that "
    "alone.",
)
