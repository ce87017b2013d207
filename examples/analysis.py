"""Summarise and plot a session: python analysis.py SESSION.sqlite FIGURE.png

Needs pandas and mne beside affectd.
"""

import sys

import matplotlib.pyplot as plt
import mne
import numpy as np
import pandas as pd

import affectd

session = affectd.read_session(sys.argv[1])

# pandas: a row for each window, with the estimate and the features behind it.
windows = pd.DataFrame(session.windows)
windows["heart_bpm"] = 60_000 / windows["HRV_MeanNN"]
measures = {
    "heart_bpm": "Heart rate (bpm)",
    "tonic_mean": "Skin conductance (µS)",
    "body_arousal_p_high": "P(high arousal)",
}
print(windows.groupby(["condition", "topic"], dropna=False)[list(measures)].mean().round(2))

figure, axes = plt.subplots(4, figsize=(9, 9), layout="constrained")
markers = pd.DataFrame(session.markers)
for ax, (column, label) in zip(axes, measures.items(), strict=False):
    ax.plot(windows["end_s"], windows[column], marker=".")
    ax.set(xlabel="End of the window (s)", ylabel=label, xlim=(0, windows["end_s"].max() + 1))
    if windows[column].isna().all():
        ax.text(0.5, 0.5, "Unknown in every window", ha="center", transform=ax.transAxes)
        ax.set_yticks([])
    for time_s, name in markers.itertuples(index=False):
        if name.startswith(("mark/", "topic/")):
            ax.axvline(time_s, color="grey", linewidth=0.5)

# MNE: it wants volts, a row for each channel, and lost samples marked as bad.
if eeg := session.signals.get("eeg"):
    raw = mne.io.RawArray(eeg.values.T * 1e-6, mne.create_info(eeg.channels, eeg.rate_hz, "eeg"))
    lost = mne.preprocessing.annotate_nan(raw.copy().pick([0]))
    raw.set_annotations(mne.Annotations(lost.onset, lost.duration, "BAD_lost"))
    raw.annotations.append(markers["time_s"] - eeg.start_s, 0, markers["label"].tolist())
    raw.apply_function(lambda values: np.nan_to_num(values))
    spectrum = raw.compute_psd(fmin=1, fmax=45, n_fft=round(2 * eeg.rate_hz))
    power_uv2 = spectrum.get_data().mean(axis=0) * 1e12
    axes[3].semilogy(spectrum.freqs, power_uv2)
    axes[3].set(xlabel="Frequency (Hz)", ylabel="EEG power (µV²/Hz)")
    alpha = (spectrum.freqs >= 8) & (spectrum.freqs <= 13)
    print(f"Alpha peak: {spectrum.freqs[alpha][power_uv2[alpha].argmax()]:.1f} Hz")
else:
    axes[3].remove()

figure.savefig(sys.argv[2])
