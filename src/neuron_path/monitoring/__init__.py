"""Level 4's plumbing: neuron-monitor or its stand-in as a child process, and its reports."""

from neuron_path.monitoring.monitor import Monitor, backend, start

__all__ = ["Monitor", "backend", "start"]
