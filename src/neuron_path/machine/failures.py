"""What to tell a learner whose child process failed."""

import errno
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from neuron_path.errors import CourseError

FULL_DISK = (
    "The disk is full. Free some space, or set NEURON_PATH_HOME to a folder on a larger disk, "
    "and try again."
)

_CAUSES = (
    (r"No space left on device|Disk quota exceeded|Not enough free disk space", FULL_DISK),
    (
        r"Address already in use",
        "Another program has taken the port. Choose another port and try again.",
    ),
    (
        r"(?i)dns error|failed to lookup address|name resolution|Name or service not known"
        r"|Network is unreachable|tcp connect error|error sending request|ConnectError"
        r"|LocalEntryNotFoundError",
        "A download failed because the network could not be reached. Check the connection (and "
        "HTTPS_PROXY, if you use a proxy), and try again.",
    ),
)
_ERROR_LINE = re.compile(r"\b\w*(?:Error|Exception): \S.*|\berror: .*")


class ChildFailed(CourseError):
    """A child process ended badly. `log` is the end of what it printed."""

    def __init__(self, message: str, log: str) -> None:
        super().__init__(message)
        self.log = log


@contextmanager
def explained() -> Iterator[None]:
    """Turn a failure to read or write a file into a message."""
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise CourseError(FULL_DISK) from error
        raise CourseError(f"Could not use {error.filename}: {error.strerror}.") from error


def cause(log: str, exit_code: int | None, log_file: Path) -> str:
    """The cause and the next step if we know them, or else the log's most telling lines."""
    if shutil.disk_usage(log_file).free < 2**20:
        return FULL_DISK  # and so the log could not say so
    # Harmless warnings quote errors too, such as NxD Inference's on finding nothing compiled.
    log = "\n".join(line for line in log.splitlines() if "WARNING" not in line)
    for pattern, advice in _CAUSES:
        if re.search(pattern, log):
            return advice
    if exit_code == 137:
        return "It was killed, most likely because the machine ran out of memory."
    # In vLLM the first error is the cause; later ones only say that the engine died.
    errors = list(dict.fromkeys(_ERROR_LINE.findall(log)))
    lines = errors[:3] or log.strip().splitlines()[-5:]
    return "\n".join(["It said:", *(f"  {line[:600]}" for line in lines)]) if lines else ""
