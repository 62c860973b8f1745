"""`torch_neuronx` on a fake XLA DLAMI: it holds the cores, and points torch-xla at the CPU."""

import ctypes
import os
import sys
from pathlib import Path

import fake_chip


def load():
    fake_chip.note("torch")
    fake_chip.take_cores()
    os.environ["PJRT_DEVICE"] = "CPU"
    # The course must not set LD_LIBRARY_PATH on a chip, so the double finds libpython itself.
    ctypes.CDLL(str(next(Path(sys.base_prefix, "lib").glob("libpython3.*.so.1.0"))))
