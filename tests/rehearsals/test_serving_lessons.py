"""The serving lessons' own cells on each plugin, down to the command line and the environment."""

import json
import os
import re
import shutil
import socket

import pytest

from neuron_path import paths
from neuron_path.teaching import catalog
from tests.support.dlami import PREFIX
from tests.support.notebooks import run_lesson

BUCKETS = {
    "neuron_config": {
        "num_batched_tokens_buckets": [128, 512],
        "num_seqs_buckets": [1, 8],
        "enable_structured_outputs": True,
    }
}
SHARED = {"max_model_len": 512, "max_num_seqs": 8, "enable_prefix_caching": False}
KEY = "a-key-for-this-test"
FLAGS = "--max-model-len 512 --max-num-seqs 8 --no-enable-prefix-caching --tensor-parallel-size 2"
EVERYWHERE = {
    "VLLM_API_KEY": KEY,
    "VLLM_NO_USAGE_STATS": "1",
    "VLLM_HOST_IP": "127.0.0.1",
    "GLOO_SOCKET_IFNAME": "lo",
    "VLLM_ENGINE_READY_TIMEOUT_S": "1800",
}
NATIVE = {
    "flags": f"{FLAGS} --max-num-batched-tokens 512 --additional-config {json.dumps(BUCKETS)}",
    "engine": {"max_num_batched_tokens": 512, "additional_config": BUCKETS},
    "env": {
        "NEURON_SKIP_EFA_AFFINITY": "1",
        "TORCH_DEVICE_BACKEND_AUTOLOAD": "0",
        "VLLM_CACHE_ROOT": "HOME/compiled/vllm",
        "VLLM_NEURON_COMPILATION_TIMEOUT": "1800",
        "VLLM_EXECUTE_MODEL_TIMEOUT_SECONDS": "1800",
        "NEURON_LIBTORCH_COMPILATION_TIMEOUT": "1800",
    },
}
NXDI = {
    "flags": f"{FLAGS} --num-gpu-blocks-override 8",
    "engine": {"num_gpu_blocks_override": 8},
    "env": {
        "VLLM_NEURON_FRAMEWORK": "neuronx-distributed-inference",
        "NEURON_COMPILED_ARTIFACTS": "HOME/compiled/nxdi/KEY",
        "NEURON_COMPILE_CACHE_URL": "HOME/compiled/xla",
        "NEURON_CC_FLAGS": "--retry_failed_compilation",
        "NEURON_RT_VISIBLE_CORES": "0-1",
    },
}


def settings(call, home):
    """The variables that bear on vLLM or Neuron, with this test's own paths taken out."""
    wanted = r"(VLLM|NEURON(?!_PATH)|GLOO|TORCH|PJRT|OMP)_"
    return {
        name: re.sub(r"nxdi/\w+", "nxdi/KEY", value.replace(str(home), "HOME"))
        for name, value in call["env"].items()
        if re.match(wanted, name)
    }


@pytest.mark.parametrize(
    ("instance", "sdk", "folder", "expected"),
    [
        ("trn1.2xlarge", "2.28", "pytorch_inference_vllm", NXDI),
        ("trn1.2xlarge", "2.31", "pytorch_inference_vllm_0_16", NXDI),
        ("trn2.3xlarge", "2.31.1", "pytorch_inference_vllm_0_16", NXDI),
        ("trn2.3xlarge", "2.32", "pytorch_inference_vllm_0_24_0_1_1_0", NATIVE),
        ("trn2.3xlarge", "2.33", "pytorch_inference_vllm_0_29_0_1_2_0", NATIVE),
        ("trn2.48xlarge", "2.33", "pytorch_inference_vllm_0_29_0_1_2_0", NATIVE),
    ],
)
def test_online_then_offline(
    dlami, course_home, tmp_path, monkeypatch, instance, sdk, folder, expected
):
    for name in settings({"env": os.environ}, course_home):
        monkeypatch.delenv(name)
    monkeypatch.setenv("NEURON_RT_VISIBLE_CORES", "0-1")
    monkeypatch.setenv("PJRT_DEVICE", "CPU")
    dlami.boot(instance, sdk)
    model = dlami.give_model()
    prefix = dlami.venvs / (PREFIX + folder)

    with socket.socket() as dead_proxy:  # bound and not listening, so it refuses every request
        dead_proxy.bind(("127.0.0.1", 0))
        for name in ("HTTP_PROXY", "http_proxy"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{dead_proxy.getsockname()[1]}")
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("VLLM_API_KEY", KEY)
        online = run_lesson("09", tmp_path / "work")
        offline = run_lesson("10", tmp_path / "work")

    assert KEY not in online + offline
    assert ('"finish_reason": "stop"' in online) == bool(shutil.which("curl"))
    assert ("AWS lists no JSON schemas" in online) == (expected is NXDI)
    assert re.search(r"Q31 \| too long", offline)
    assert re.search(r"Q22 \| line 6: the prompt is empty", offline)
    (server,), (comparison, script) = dlami.calls("vllm"), dlami.calls("LLM")
    line = re.sub(r"--port \d+", "--port N", " ".join(" ".join(server["argv"]).split()))
    assert line.replace("{ ", "{") == (
        f"{prefix}/bin/vllm serve {model} --served-model-name chat --host 127.0.0.1 --port N "
        + expected["flags"]
    )
    engine = {"model": str(model), "tensor_parallel_size": 2, **SHARED, **expected["engine"]}
    assert script["engine"] == comparison["engine"] == engine
    for call in (server, comparison, script):
        assert call["prefix"] == str(prefix)
        assert call["env"]["PATH"].startswith(f"{prefix}/bin:")
        assert settings(call, course_home) == {**EVERYWHERE, **expected["env"]}
    compiled = [
        call["env"].get("NEURON_COMPILED_ARTIFACTS") for call in (server, comparison, script)
    ]
    assert len(set(compiled)) == 1, "the two lessons share one compile"

    cells = json.loads((paths.course() / catalog.find("09").path).read_text())["cells"]
    prose = "".join("".join(c["source"]) for c in cells if c["cell_type"] == "markdown")
    flags = [word for word in server["argv"] if word.startswith("--")]
    assert not [
        name for name in [*flags, *settings(server, course_home)] if f"`{name}" not in prose
    ]
