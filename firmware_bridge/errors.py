"""The one error that this package raises on purpose."""


class BridgeError(Exception):
    """Its message, meant for the operator, gives the cause and the fix."""
