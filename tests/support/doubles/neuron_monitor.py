"""neuron-monitor on a fake DLAMI: replays a busy report while the cores are held."""

import json
import sys
import time
from pathlib import Path

import fake_chip

fake_chip.note("neuron-monitor", config=json.loads(Path(sys.argv[2]).read_text()))
while True:
    report = json.loads((fake_chip.ROOT / "report.json").read_text())
    if pid := fake_chip.holder():
        environment = fake_chip.words_of(pid, "environ")
        tag = dict(pair.partition("=")[::2] for pair in environment).get("NEURON_PROCESS_TAG")
        report["neuron_runtime_data"][0].update(pid=pid, neuron_runtime_tag=tag or str(pid))
    else:
        report["neuron_runtime_data"] = []
    print(json.dumps(report), flush=True)
    time.sleep(0.2)
