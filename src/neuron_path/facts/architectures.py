"""What the keys of a Hugging Face `config.json` mean, for each architecture that can be sized.

Source: each architecture's `configuration_*.py` and `modeling_*.py` in transformers.
"""

import json
import re
from collections.abc import Mapping
from typing import Any

from neuron_path.errors import CourseError
from neuron_path.facts.models import Model

LARGEST_SIZE = 10**9

_LLAMA: dict[str, int | None] = {
    "num_hidden_layers": 32,
    "hidden_size": 4096,
    "intermediate_size": 11008,
    "num_attention_heads": 32,
    "num_key_value_heads": None,
    "head_dim": None,
    "vocab_size": 32000,
    "max_position_embeddings": 2048,
}
_MISTRAL = _LLAMA | {
    "intermediate_size": 14336,
    "num_key_value_heads": 8,
    "max_position_embeddings": 131072,
}
_QWEN2 = _LLAMA | {
    "intermediate_size": 22016,
    "num_key_value_heads": 32,
    "vocab_size": 151936,
    "max_position_embeddings": 32768,
}
# What an absent key stands for. None: it follows from the other sizes.
_DEFAULTS = {
    "llama": _LLAMA,
    "mistral": _MISTRAL,
    "mixtral": _MISTRAL | {"num_local_experts": 8},
    "qwen2": _QWEN2,
    "qwen3": _QWEN2 | {"head_dim": 128},
}

_QUANTISED = (
    "its weights are quantised, so their size does not follow from its shape. "
    "Size the unquantised model that it was made from"
)
_NOT_SIZED = {
    "quantization_config": _QUANTISED,
    "compression_config": _QUANTISED,
    "quantization": _QUANTISED,
    "vision_config": "it holds a vision model too. Only text models can be sized",
    "audio_config": "it holds an audio model too. Only text models can be sized",
    "per_layer_config": "its layers differ. Only models of equal layers can be sized",
    "auto_map": "it brings its own code, which may build other layers. "
    "If you know that it builds the standard ones, size a copy without that key",
}
# Some other activations (prelu, xielu) have parameters of their own.
_PLAIN_ACTIVATION = re.compile(r"silu|swish|relu2?|gelu\w*")


def model_from_config(config: Mapping[str, Any], name: str = "This model") -> Model:
    """The shape that transformers builds from `config`, or a refusal that says why not."""
    try:
        return _model(config, name)
    except CourseError as error:
        raise CourseError(f"{name} cannot be sized: {error}.") from None


def _model(config: Mapping[str, Any], name: str) -> Model:
    kind = _architecture(config)
    defaults = _DEFAULTS[kind]
    if kind == "mixtral" and "num_experts" in config:  # transformers takes either name
        config = {**config, "num_local_experts": config["num_experts"]}

    def size(key: str, if_null: int | None = None) -> int:
        value = config.get(key, defaults[key])
        return _size(key, if_null if value is None else value)

    def flag(key: str, *read_by: str) -> bool:
        value = config.get(key) if kind in read_by else None
        if not isinstance(value, bool | None):
            raise CourseError(f"{key} is {_shown(value)}. Set it to true or false, without quotes")
        return bool(value)

    hidden, heads = size("hidden_size"), size("num_attention_heads")
    kv_heads = size("num_key_value_heads", if_null=heads)
    if heads % kv_heads:
        raise CourseError(
            f"{heads} attention heads cannot share {kv_heads} KV heads equally. "
            "Set num_key_value_heads to a divisor of num_attention_heads"
        )
    attention_bias = flag("attention_bias", "llama", "qwen3")
    return Model(
        name=name,
        architecture=kind,
        layers=size("num_hidden_layers"),
        hidden=hidden,
        intermediate=size("intermediate_size"),
        heads=heads,
        kv_heads=kv_heads,
        # Qwen3's head size is independent of its hidden size, so a null there has no meaning.
        head_dim=size("head_dim", if_null=None if kind == "qwen3" else hidden // heads),
        vocabulary=size("vocab_size"),
        context=_context(config, size("max_position_embeddings")),
        tied_embeddings=flag("tie_word_embeddings", *_DEFAULTS),
        qkv_bias=attention_bias or kind == "qwen2",
        output_bias=attention_bias,
        mlp_bias=flag("mlp_bias", "llama"),
        qk_norm=kind == "qwen3",
        experts=size("num_local_experts") if kind == "mixtral" else 0,
        defaulted=tuple(key for key, value in defaults.items() if value and key not in config),
    )


def _architecture(config: Mapping[str, Any]) -> str:
    kind = config.get("model_type")
    if kind is None and "peft_type" in config:
        base = _shown(config.get("base_model_name_or_path"))
        raise CourseError(f"it is an adapter, not a whole model. Size its base model, {base}")
    if kind is None:
        raise CourseError("it has no model_type. Give the config.json that lies beside the weights")
    if not isinstance(kind, str) or kind not in _DEFAULTS:
        raise CourseError(
            f"its model_type is {_shown(kind)}, and the known ones are {', '.join(_DEFAULTS)}"
        )
    classes = config.get("architectures") or []
    for found in classes if isinstance(classes, list) else [classes]:
        if str(found).lower() != f"{kind}forcausallm":
            raise CourseError(
                f"its architecture is {_shown(found)}. "
                f"Only the text generator, {kind.capitalize()}ForCausalLM, can be sized"
            )
    for key, reason in _NOT_SIZED.items():
        if details := config.get(key):
            method = details.get("quant_method") if isinstance(details, dict) else None
            raise CourseError(f"it has {key}{f' ({_shown(method)})' if method else ''}: {reason}")
    activation = config.get("hidden_act", "silu")
    if not _PLAIN_ACTIVATION.fullmatch(str(activation)):
        raise CourseError(
            f"its hidden_act is {_shown(activation)}, and the known ones are silu, gelu and relu"
        )
    return kind


def _context(config: Mapping[str, Any], positions: int) -> int:
    """The longest sequence, with RoPE scaling applied as vLLM applies it to --max-model-len."""
    rope = config.get("rope_scaling") or config.get("rope_parameters")
    if not isinstance(rope, dict):
        return positions
    method = rope.get("rope_type", rope.get("type"))
    if method not in ("linear", "dynamic", "yarn"):
        return positions
    if method == "yarn":
        key = "original_max_position_embeddings"
        positions = _size(key, rope.get(key, positions))
    factor = 1 if rope.get("factor") is None else rope["factor"]
    if not isinstance(factor, int | float) or not 1 <= factor <= LARGEST_SIZE:
        raise CourseError(f"its RoPE factor is {_shown(factor)}. Set it to a number from 1 up")
    return int(positions * factor)


def _size(key: str, value: object) -> int:
    if type(value) is not int or not 1 <= value <= LARGEST_SIZE:
        raise CourseError(
            f"{key} is {_shown(value)}. "
            f"Set it to a whole number from 1 to {LARGEST_SIZE}, without quotes or a decimal point"
        )
    return value


def _shown(value: object) -> str:
    """A value as the file spells it: short, and with control characters escaped."""
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "an object"
    spelled = json.dumps(value, default=repr)
    return spelled if len(spelled) <= 80 else f"{spelled[:77]}..."
