"""Who holds the NeuronCores. A process keeps its cores until it exits."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from neuron_path.errors import CourseError
from neuron_path.machine import neuron_ls, running, stacks
from neuron_path.machine.advice import Problem
from neuron_path.machine.status import Status, in_notebook

PATIENCE_SECONDS = 12  # as long as a watchdog may need to end a closed notebook's server
DEVICE_FILES = "/dev/neuron"


@dataclass(frozen=True)
class Holder:
    pid: int
    command: str
    record: running.Record | None  # if the course started it

    def __str__(self) -> str:
        if self.record:
            return f"the {self.record.what} of {self.record.owner} (process {self.record.pid})"
        command = "".join(filter(str.isprintable, self.command))[:200]
        return f"process {self.pid} ({command or 'a host pid, seen from inside a container'})"


def holders(listing: neuron_ls.Listing) -> list[Holder]:
    # A kernel's family includes its children's, so the youngest record is the closest.
    records = sorted(running.records(), key=lambda record: record.started, reverse=True)
    families = {record: [process.pid for process in record.family()] for record in records}
    found = []
    for process in listing.processes:
        if process.command:
            ours = (r for r in records if process.pid in families[r])
        else:
            # In a pod the pid is the host's, and may equal that of an innocent process here.
            ours = (r for r in records if any(map(_has_a_chip_open, families[r])))
        found.append(Holder(process.pid, process.command or "", next(ours, None)))
    # A server that is still compiling holds no cores yet, but is about to.
    found += [Holder(record.pid, "", record) for record in records if record.uses_cores]
    return list({holder.record or holder.pid: holder for holder in found}.values())


def as_problem(holder: Holder) -> Problem:
    ours = "Shut that notebook's kernel down (Kernel > Shut Down Kernel)."
    theirs = "The course did not start it, so it will not stop it. End it, or wait for it."
    return Problem(f"The NeuronCores are held by {holder}.", ours if holder.record else theirs)


def claim(*, for_this_process: bool = False) -> None:
    """Return once the cores are free. Offers to stop a holder of ours, and signals no other."""

    def others() -> list[Holder]:
        found = holders(neuron_ls.run() or neuron_ls.Listing())
        return [h for h in found if not (for_this_process and _pid(h) == os.getpid())]

    held = _outwait(others)
    for holder in held:
        if _pid(holder) == os.getpid():
            raise CourseError(
                "This notebook's own kernel holds the NeuronCores, so a child process cannot have "
                "them. Choose Kernel > Restart Kernel, and run this cell before any that use torch."
            )
        if holder.record is None:
            raise _refusal(holder)
    for holder in held:
        if not _ask(f"{as_problem(holder).what} Stop it?"):
            raise _refusal(holder)
        if holder.record and (process := holder.record.process):
            with suppress(psutil.NoSuchProcess):
                process.terminate()
    if held and (still := _outwait(others)):
        raise CourseError(f"The NeuronCores are still held by {still[0]}. Try again in a moment.")
    _clear_stale_locks()


def _refusal(holder: Holder) -> CourseError:
    problem = as_problem(holder)
    return CourseError(f"{problem.what}\n{problem.fix} Then run this cell again.")


def _pid(holder: Holder) -> int | None:
    """The holder's pid on our side of any container wall."""
    return holder.record.pid if holder.record else holder.pid if holder.command else None


def _outwait(look: Callable[[], list[Holder]]) -> list[Holder]:
    """Give a holder that is on its way out the time to go."""
    held = look()
    if held:
        with Status(f"Waiting in case {held[0]} is about to exit") as status:
            while (held := look()) and status.seconds < PATIENCE_SECONDS:
                status.update("", status.seconds / PATIENCE_SECONDS)
                time.sleep(0.5)
    return held


def _ask(question: str) -> bool:
    """False when nobody is there: nbval and Jupyter Book refuse a kernel's request for input."""
    if not in_notebook():
        return False
    try:
        return input(f"{question} [y/N] ").strip().lower() in ("y", "yes")
    except (NotImplementedError, EOFError):
        return False


def _has_a_chip_open(pid: int) -> bool:
    with suppress(OSError):
        for descriptor in Path(f"/proc/{pid}/fd").iterdir():
            with suppress(OSError):
                if str(descriptor.readlink()).startswith(DEVICE_FILES):
                    return True
    return False


def _clear_stale_locks() -> None:
    """A killed compile leaves a lock, and the next waits on it for hours. Nobody compiles now."""
    for lock in stacks.compile_cache("xla").rglob("*.lock"):
        lock.unlink(missing_ok=True)
