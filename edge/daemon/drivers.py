"""The drivers that a config asks for."""

from edge.config.settings import Config
from firmware_bridge.reader import Driver
from firmware_bridge.sources.brainflow.driver import BrainFlowDriver
from firmware_bridge.sources.cyton.driver import CytonDriver
from firmware_bridge.sources.shimmer.driver import ShimmerDriver


def drivers_for(config: Config) -> list[Driver]:
    eeg, shimmer = config.eeg, config.shimmer
    drivers: list[Driver] = []
    if eeg.board == "brainflow" and eeg.brainflow_board_id is not None:
        drivers.append(
            BrainFlowDriver(
                eeg.brainflow_board_id,
                port=eeg.port or "",
                channels=eeg.channels,
                params=eeg.brainflow_params,
            )
        )
    elif eeg.port:
        daisy = eeg.board == "cyton-daisy"
        drivers.append(CytonDriver(eeg.port, eeg.sites, daisy=daisy, gain=eeg.gain))
    if shimmer.port:
        drivers.append(ShimmerDriver(shimmer.port, rate_hz=shimmer.rate_hz))
    return drivers
