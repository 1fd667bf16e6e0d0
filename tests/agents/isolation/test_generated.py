"""A slice of the generated programs. Run generated_programs.py itself for thousands of them."""

import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.skipif(not hasattr(os, "fork"), reason="each episode is played in a fork")
def test_generated_programs_score_as_in_a_new_process():
    script = Path(__file__).with_name("generated_programs.py")
    done = subprocess.run([sys.executable, script, "5", "17"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "'right'" in done.stdout
