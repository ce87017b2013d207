"""The OpenBCI Cyton and Cyton+Daisy: protocol, driver and emulator."""
