"""The parts of a neuron-monitor report that the course reads.

Real reports leave groups out and put null in others, so everything is optional. What is absent is
None, "not available", and never zero.
"""

from collections.abc import Iterable
from typing import Annotated, TypeVar

import msgspec

from neuron_path.errors import CourseError
from neuron_path.monitoring.stream import Raw

Number = TypeVar("Number", int, float)


class _Core(msgspec.Struct):
    neuroncore_utilization: Annotated[float, msgspec.Meta(ge=0)] | None = None


class _Counters(msgspec.Struct):
    neuroncores_in_use: dict[str, _Core | None] | None = None


class _UsedBytes(msgspec.Struct):
    neuron_device: int | None = None


class _Memory(msgspec.Struct):
    neuron_runtime_used_bytes: _UsedBytes | None = None


class _Outcomes(msgspec.Struct):
    completed: int | None = None


class _Executions(msgspec.Struct):
    execution_summary: _Outcomes | None = None


class _Groups(msgspec.Struct):
    neuroncore_counters: _Counters | None = None
    memory_used: _Memory | None = None
    execution_stats: _Executions | None = None


class _Runtime(msgspec.Struct):
    report: _Groups | None = None


class _Instance(msgspec.Struct):
    instance_type: str | None = None


class Report(msgspec.Struct):
    neuron_runtime_data: list[_Runtime] | None = None
    instance_info: _Instance | None = None
    stand_in: str | None = None

    @property
    def instance_type(self) -> str | None:
        return (self.instance_info.instance_type or None) if self.instance_info else None

    @property
    def utilization(self) -> dict[str, float | None]:
        """Percent by core. Every process lists every core, with its own share of each."""
        cores: dict[str, float | None] = {}
        for groups in self._groups():
            listed = groups.neuroncore_counters and groups.neuroncore_counters.neuroncores_in_use
            for index, core in (listed or {}).items():
                share = core.neuroncore_utilization if core else None
                both = total([cores.get(index), share])
                cores[index] = None if both is None else min(both, 100.0)
        return cores

    @property
    def device_memory_bytes(self) -> int | None:
        """Of all processes together."""
        used = (g.memory_used.neuron_runtime_used_bytes for g in self._groups() if g.memory_used)
        return total(each.neuron_device for each in used if each)

    @property
    def executions_completed(self) -> int | None:
        """In this report's period, not since the start."""
        counts = (g.execution_stats.execution_summary for g in self._groups() if g.execution_stats)
        return total(each.completed for each in counts if each)

    def _groups(self) -> list[_Groups]:
        return [runtime.report for runtime in self.neuron_runtime_data or () if runtime.report]


def read(raw: Raw) -> Report:
    try:
        return msgspec.convert(raw, Report, strict=False)  # other tools write 10 as 10.0
    except msgspec.ValidationError as error:
        raise CourseError(f"a report is not in neuron-monitor's format: {error}.") from error


def total(values: Iterable[Number | None]) -> Number | None:
    """The sum of what is available, or None if nothing is."""
    known = [value for value in values if value is not None]
    return sum(known) if known else None


def peak(values: Iterable[Number | None]) -> Number | None:
    return max((value for value in values if value is not None), default=None)
