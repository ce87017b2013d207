"""Samples in; estimates, faces and responses out."""

import os

# ONNX Runtime would report its use to Microsoft, under a lasting id of this computer. It reads this
# as it loads; its own switch comes too late for the first report.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
