"""The Shimmer3 GSR+: protocol, driver and emulator."""
