"""Engine settings as people give them, read for the rules that judge them."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

Engine = Mapping[str, Any]

_COUNTS = (
    "tensor_parallel_size",
    "data_parallel_size",
    "max_model_len",
    "max_num_seqs",
    "max_num_batched_tokens",
    "block_size",
    "num_gpu_blocks_override",
)
# vLLM reads lengths such as 4k, and works the context out itself when it is auto or -1.
_LEFT_TO_VLLM = {
    "max_model_len": r"\d+(\.\d+)?[kKmMgG]|auto|-1",
    "max_num_batched_tokens": r"\d+(\.\d+)?[kKmMgG]",
}


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def is_count(value: object) -> bool:
    return type(value) is int and value >= 1


def count(engine: Engine, name: str) -> int | None:
    """None where the number is left to vLLM, so that no rule rests on a guess."""
    value = engine.get(name)
    return value if is_count(value) else None


def degree(engine: Engine) -> int:
    return count(engine, "tensor_parallel_size") or 1


def prefix_caching(engine: Engine) -> bool:
    """It is on unless it is turned off."""
    return engine.get("enable_prefix_caching") is not False


def section(engine: Engine, key: str) -> Engine:
    """One plugin's part of --additional-config."""
    return (engine.get("additional_config") or {}).get(key) or {}


def unreadable(engine: Engine) -> Iterator[str]:
    """What is of the wrong kind altogether. The other rules run only if nothing is."""
    for name in _COUNTS:
        value = engine.get(name)
        if value is None or is_count(value):
            continue
        if name not in _LEFT_TO_VLLM or not re.fullmatch(_LEFT_TO_VLLM[name], str(value)):
            given = "nothing" if value is True else f"{value!r:.40}"
            yield f"{flag(name)} takes a whole number from 1 up, and was given {given}."
    extra = engine.get("additional_config")
    if not isinstance(extra, Mapping | None):
        yield (
            "--additional-config takes a JSON object. Put single quotes round the whole of it and "
            "double quotes inside, with `true` in lower case and no comma after a last item."
        )
        return
    for key in ("neuron_config", "override_neuron_config"):
        if not isinstance((extra or {}).get(key), Mapping | None):
            yield f"`{key}` in --additional-config must be a JSON object, in braces."
