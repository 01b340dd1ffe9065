import os
import subprocess
import sys

from tests.support import ROOT


def test_a_run_that_writes_into_the_checkout_fails_though_its_tests_pass(tmp_path):
    (tmp_path / "test_a.py").write_text("import os\nos.mkdir('outputs')\ndef test_a(): pass\n")
    command = sys.executable, "-m", "pytest", "-p", "tests.clean_checkout", "--rootdir", "."
    environment = {**os.environ, "PYTHONPATH": str(ROOT), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 1
    assert "1 passed" in done.stdout and "in the checkout: outputs\n" in done.stdout
