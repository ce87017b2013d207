import numpy as np
import pytest

from edge.common.errors import InputError
from edge.config.loading import load_config
from firmware_bridge.errors import BridgeError
from firmware_bridge.sources.lsl.columns import Channel, columns_for


def channels(labels, kind="", unit=""):
    return [Channel(label, kind, unit) for label in labels.split(",")]


CAP = channels("Fp1,EEG T3-REF,M1,VEOG,Trigger,Cz", "EEG", "mV")
MIXED = [
    *channels("Accel_X", "Accelerometer"),
    *channels("GSR_Range,GSR_Skin_Resistance", "GSR", "kOhms"),
    *channels("PPG_A13", "PPG", "V"),
    *channels("Oz", "EEG", "microvolts"),
]


def read(described, signal, **keys):
    """Each channel holds its own number."""
    inlet = load_config(lsl={signal: "Amp", **keys}).sources[f"lsl.{signal}"]
    columns = columns_for(inlet, "Amp", described)
    row = columns.take(np.arange(1, len(described) + 1, dtype=np.int16)[None])[0]
    return dict(zip(columns.names, row.tolist(), strict=True))


@pytest.mark.parametrize(
    ("described", "signal", "keys", "expected"),
    [
        (CAP, "eeg", {}, {"Fp1": 1e3, "T7": 2e3, "Cz": 6e3}),
        (CAP, "eeg", {"eeg_channels": ["cz", 3], "eeg_unit": "uV"}, {"Cz": 6, "M1": 3}),
        (CAP, "eeg", {"eeg_sites": "O1,-,O2"}, {"O1": 1e3, "O2": 3e3}),
        (CAP, "eeg", {"eeg_channels": "6,1", "eeg_sites": "Pz,Fz"}, {"Pz": 6e3, "Fz": 1e3}),
        (channels(",,", "EEG"), "eeg", {}, {"ch1": 1, "ch2": 2, "ch3": 3}),
        (channels("A,A,Status"), "eeg", {}, {"A": 1, "ch2": 2}),
        (MIXED, "eeg", {}, {"Oz": 5}),
        (MIXED, "ppg", {}, {"ppg": 4e3}),
        (MIXED, "eda", {}, {"eda": 1000 / 3}),
        (MIXED, "eda", {"eda_channel": 1, "eda_unit": "nS"}, {"eda": 0.001}),
        (channels("Red,IR", "PPG"), "ppg", {"ppg_channel": "ir"}, {"ppg": 2}),
        (channels("", "Sensor"), "eda", {}, {"eda": 1}),
    ],
)
def test_channels_are_chosen_named_and_converted(described, signal, keys, expected):
    assert read(described, signal, **keys) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("described", "signal", "keys", "said"),
    [
        (CAP, "ppg", {}, "Set lsl.ppg_channel, from: Fp1, EEG T3-REF"),
        (CAP, "eeg", {"eeg_channels": ["Pz"]}, "has no channel Pz. Give a number from 1 to 6"),
        (CAP, "eeg", {"eeg_channels": ["Cz", 6]}, "not clear which channels"),
        (MIXED, "eeg", {"eeg_sites": "O1,O2"}, "lists 2 sites, but 1 channels"),
        (channels("EDA"), "ppg", {}, "not clear which channels"),
        (channels("ECG"), "ppg", {}, "not clear which channels"),
        (channels("Cz", "EEG", "counts"), "eeg", {}, "in 'counts', which cannot be converted"),
    ],
)
def test_what_is_unclear_is_refused_with_the_key_that_settles_it(described, signal, keys, said):
    with pytest.raises(BridgeError, match=said):
        read(described, signal, **keys)


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"eeg": "a", "eeg_unit": "uS"}, "lsl.eeg_unit: .*such as uV"),
        ({"eda_channel": 2}, "eda_channel is set, but no stream is"),
        ({"words": True}, "Set outlets = true"),
    ],
)
def test_settings_that_could_not_work_are_refused(keys, said):
    with pytest.raises(InputError, match=said):
        load_config(lsl=keys)
