"""Any EEG board that BrainFlow drives."""
