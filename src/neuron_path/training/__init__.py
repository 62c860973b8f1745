"""Level 2's plumbing: which back end trains here, the digits, and training scripts as children."""

from neuron_path.training.digits import digits_file
from neuron_path.training.jobs import backend, prepare, start

__all__ = ["backend", "digits_file", "prepare", "start"]
