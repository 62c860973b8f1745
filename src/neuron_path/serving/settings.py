"""The environment variables that vLLM needs on each back end. Lesson 09 explains every one."""

import os
from pathlib import Path

from neuron_path.machine import stacks
from neuron_path.machine.choice import Stack

STARTUP_SECONDS = 30 * 60  # a first start on a chip compiles the model
ARTIFACTS = "NEURON_COMPILED_ARTIFACTS"

_PRIVATE = {
    "VLLM_NO_USAGE_STATS": "1",
    "VLLM_HOST_IP": "127.0.0.1",
    "GLOO_SOCKET_IFNAME": "lo",
}


def variables_for(stack: Stack, artifacts: Path | None) -> dict[str, str | None]:
    """None removes a variable. `artifacts` is for the NxD Inference plugin."""
    if stack.backend == "native":
        return {
            **_PRIVATE,
            "NEURON_SKIP_EFA_AFFINITY": "1",
            "TORCH_DEVICE_BACKEND_AUTOLOAD": "0",
            "NEURON_RT_VISIBLE_CORES": None,
            **stacks.unless_set(
                VLLM_CACHE_ROOT=str(stacks.compile_cache("vllm")),
                # AWS's quickstarts name the first two, and its reference the third.
                VLLM_NEURON_COMPILATION_TIMEOUT=str(STARTUP_SECONDS),
                VLLM_EXECUTE_MODEL_TIMEOUT_SECONDS=str(STARTUP_SECONDS),
                NEURON_LIBTORCH_COMPILATION_TIMEOUT=str(STARTUP_SECONDS),
                VLLM_ENGINE_READY_TIMEOUT_S=str(STARTUP_SECONDS),
            ),
        }
    if stack.backend == "nxdi":
        return {
            **_PRIVATE,
            "VLLM_NEURON_FRAMEWORK": "neuronx-distributed-inference",
            # Unset, the plugin builds the model afresh, from graphs in the compiler's cache.
            ARTIFACTS: str(artifacts) if artifacts else None,
            **stacks.xla_compiler_settings(),
            **stacks.unless_set(VLLM_ENGINE_READY_TIMEOUT_S=str(STARTUP_SECONDS)),
        }
    return {
        **_PRIVATE,
        "VLLM_ENABLE_V1_MULTIPROCESSING": "0",
        "TORCH_COMPILE_DISABLE": "1",
        **stacks.unless_set(
            VLLM_CPU_KVCACHE_SPACE="1", OMP_NUM_THREADS=str(len(os.sched_getaffinity(0)))
        ),
    }
