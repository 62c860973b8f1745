"""Follows vLLM's log while it starts: which phase it is in, and whether its engine has died."""

import re
import time
from collections import defaultdict
from pathlib import Path

import psutil

_FIRST = "Importing vLLM"
# The lines of vLLM itself are those of 0.29. "Sharding" is in AWS's weights-sharding-guide.rst, and
# the other Neuron lines are in NxD Inference's source and logs. AWS documents none for the native
# plugin, which compiles in its warm-up (design/vllm/vllm-integration-design-reference.md).
_PHASES = {
    "Reading the model's configuration": r"non-default args",
    "Starting the engine": r"Using max model len|Initializing a V1 LLM engine",
    "Loading the weights": r"Starting to load model|Loading safetensors|Sharding [Ww]eights",
    "Loading the compiled model": r"loaded pre-?compiled model",
    "Compiling": r"Recompiling\.\.\.|Generating HLOs|Starting compilation|neuronx-cc compile",
    "Warming up": r"KV cache size|Warming up the model",
    "Getting ready for requests": r"init engine .* took",
    "Opening the port": r"Starting vLLM (API )?server",
    "Answering": r"Processed prompts",
}
_LOADED = {"Getting ready for requests", "Opening the port", "Answering"}
_FATAL = re.compile(
    r"EngineCore (failed to start|encountered a fatal error)|WorkerProc failed to start"
    r"|Worker proc .* died unexpectedly"
)
_ENGINE = re.compile(r"\(EngineCore\w* pid=(\d+)\)")
_PREFIX = re.compile(r"^(\(\w+ pid=\d+\) )*([A-Z]+ [\d-]+ [\d:]+ \[\S+\] )?")
_TRACEBACK_SECONDS = 0.5  # the cause is logged just after the fatal line


class Startup:
    def __init__(self, log: Path, backend: str) -> None:
        self.phase = _FIRST
        self.seconds: dict[str, float] = defaultdict(float)
        self.loaded = False  # the model has been compiled, loaded and warmed up
        self._log = log
        self._offset = 0
        self._read_at = time.monotonic()
        self._fatal_at: float | None = None
        self._engine: int | None = None
        self._names = {"Warming up": "Compiling and warming up"} if backend == "native" else {}

    def read(self) -> None:
        """Take in the lines that are new since the last call."""
        now = time.monotonic()
        self.seconds[self.phase] += now - self._read_at
        self._read_at = now
        with self._log.open("rb") as file:
            file.seek(self._offset)
            new = file.read()
        whole = new[: max(new.rfind(b"\n"), new.rfind(b"\r")) + 1]  # progress bars end in \r
        self._offset += len(whole)
        for line in whole.decode(errors="replace").splitlines():
            for phase, marker in _PHASES.items():
                if re.search(marker, line):
                    self.phase = self._names.get(phase, phase)
                    self.loaded |= phase in _LOADED
            if engine := _ENGINE.search(line):
                self._engine = int(engine[1])
            if _FATAL.search(line):
                self._fatal_at = self._fatal_at or now

    def describe(self, line: str) -> str:
        return " · ".join(filter(None, [self.phase, _PREFIX.sub("", line).strip()]))

    @property
    def engine_failed(self) -> bool:
        return self._fatal_at is not None and self._read_at > self._fatal_at + _TRACEBACK_SECONDS

    @property
    def engine_vanished(self) -> bool:
        """Gone without a word, as when Linux kills it for lack of memory."""
        if self._engine is None:
            return False
        try:
            gone = psutil.Process(self._engine).status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            gone = True
        self.read()  # it may have had last words
        return gone and self._fatal_at is None
