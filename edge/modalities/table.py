"""The modalities that are read from signals. Another package adds one as an entry point."""

from importlib.metadata import entry_points

from edge.modalities.base import Modality
from edge.modalities.eda.modality import EDA
from edge.modalities.eeg.modality import EEG
from edge.modalities.ppg.modality import PPG
from firmware_bridge.stream import Signal

MODALITIES: dict[Signal, Modality] = {
    modality.name: modality
    for modality in (
        EEG,
        PPG,
        EDA,
        *(entry.load() for entry in sorted(entry_points(group="affectd.modalities"))),
    )
}
