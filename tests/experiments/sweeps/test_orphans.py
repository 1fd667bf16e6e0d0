import subprocess
import sys

import psutil

PARENT = """
import os, time
from peaslab.experiments.sweeps.workers import _helper

helper = _helper("a sweep")
# On Windows, getppid() stays the same when the parent ends.
helper.submit(exec, f"import os; os.getppid = lambda: {os.getpid()}").result()
print(helper.submit(os.getpid).result(), flush=True)
helper.submit(time.sleep, 60).result()
"""


def test_a_hung_helper_does_not_outlive_its_parent():
    with subprocess.Popen([sys.executable, "-c", PARENT], stdout=subprocess.PIPE) as parent:
        helper = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
    _, alive = psutil.wait_procs([helper], timeout=5)
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in alive)
