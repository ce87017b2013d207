import sys

from tests.deployment.files import SYSTEMD, run


def test_onnx_runtime_keeps_no_id_and_no_reports_to_send(tmp_path):
    # The check comes first, so that a failing test sends nothing either.
    code = "import os, edge; assert os.environ['ORT_DISABLE_TELEMETRY'] == '1'; import onnxruntime"
    done = run(sys.executable, "-c", code, env={"HOME": str(tmp_path)}, cwd=SYSTEMD.parent)
    assert (done.returncode, list(tmp_path.iterdir())) == (0, []), done.stderr
