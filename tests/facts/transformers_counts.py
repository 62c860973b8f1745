"""Run by the CPU serving stack's Python: what transformers builds from each folder's config."""

import json
import sys

import torch
from transformers import AutoConfig, AutoModelForCausalLM


def measure(folder):
    try:
        with torch.device("meta"):
            model = AutoModelForCausalLM.from_config(AutoConfig.from_pretrained(folder))
    except Exception as error:
        return {"error": repr(error)}
    attention = [layer.self_attn for layer in model.model.layers]
    return {
        "parameters": sum(parameter.numel() for parameter in model.parameters()),
        "cached": sum(each.k_proj.out_features + each.v_proj.out_features for each in attention),
    }


if __name__ == "__main__":
    print(json.dumps([measure(folder) for folder in sys.argv[1:]]))
