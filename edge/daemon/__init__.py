"""The live loop around the engine: devices, clock and MQTT."""
