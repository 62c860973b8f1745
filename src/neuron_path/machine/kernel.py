"""The training kernel, from the inside."""

import os

from neuron_path.errors import CourseError

BACKEND = "NEURON_PATH_KERNEL_BACKEND"
FAILURE = "NEURON_PATH_KERNEL_FAILURE"


def backend() -> str:
    """The back end that this kernel was started on: "native", "xla" or "cpu"."""
    if failure := os.environ.get(FAILURE):
        raise CourseError(f"{failure}\nTo try again, choose Kernel > Restart Kernel.")
    if BACKEND not in os.environ:
        raise CourseError(
            'This lesson needs PyTorch. Choose Kernel > Change Kernel > "Neuron Path: training".'
        )
    return os.environ[BACKEND]
