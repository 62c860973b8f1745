"""Real vLLM dies with its kernel, and listens on loopback alone."""

import os
import signal
from contextlib import suppress

import psutil
import pytest

from neuron_path import serving
from tests.support.dlami import eventually
from tests.support.notebooks import open_kernel

pytestmark = pytest.mark.stack

START = """
from neuron_path import serving
server = serving.start(f'''
    vllm serve "{serving.model_folder()}" --host 127.0.0.1 --port {serving.free_port()}
    --max-model-len 512 --max-num-seqs 8 --max-num-batched-tokens 256
    --enforce-eager --dtype float32''')
print("healthy")
"""


def alive(processes):
    found = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                found.append(process)
    return found


@pytest.mark.parametrize(
    ("moment", "kill"),
    [
        ("starting", os.kill),
        ("serving", os.killpg),
        pytest.param("starting", os.killpg, marks=pytest.mark.slow),
        pytest.param("serving", os.kill, marks=pytest.mark.slow),
    ],
)
def test_sigkill_of_the_kernel_leaves_no_process(dlami, moment, kill):
    serving.prepare()
    with open_kernel() as kernel:
        descendants = psutil.Process(kernel.pid).children
        if moment == "serving":
            assert kernel.run(START).endswith("healthy")
            sockets = [s for process in descendants(True) for s in process.net_connections()]
            listening = {s.laddr.ip for s in sockets if s.status == psutil.CONN_LISTEN}
            assert listening == {"127.0.0.1"}
        else:
            kernel.client.execute(START)
            eventually(lambda: len(descendants(True)) >= 4, seconds=300)  # the engine is starting
        family = descendants(True)
        kill(kernel.pid, signal.SIGKILL)
        eventually(lambda: not alive(family), seconds=15)
