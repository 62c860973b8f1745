"""`torch_neuronx` on a fake native DLAMI: a `neuron` device that computes on the CPU.

torch loads it through an entry point, as it does the real one. A forgotten `.to()` passes here;
the runs on XLA catch that.
"""

from types import SimpleNamespace

import fake_chip
import torch


def _on_cpu(value):
    if isinstance(value, str) and value.partition(":")[0] == "neuron":
        fake_chip.take_cores()
        return "cpu"
    return value


class _NeuronIsTheCpu(torch.overrides.TorchFunctionMode):
    def __torch_function__(self, function, types, args=(), kwargs=None):
        kwargs = {name: _on_cpu(value) for name, value in (kwargs or {}).items()}
        return function(*map(_on_cpu, args), **kwargs)


class _Autocast(torch.autocast):
    def __init__(self, device_type, *args, **kwargs):
        assert device_type in ("neuron", "cpu"), f"there is no {device_type} device here"
        super().__init__("cpu", *args, **kwargs)


def load():
    fake_chip.note("torch")
    torch.neuron = SimpleNamespace(is_available=lambda: True)
    torch.autocast = _Autocast
    _NeuronIsTheCpu().__enter__()
