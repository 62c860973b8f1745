"""vLLM as a child process: a server, or a script that runs to its end."""

import http.client
import shlex
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from neuron_path import paths
from neuron_path.errors import CourseError
from neuron_path.machine import child, cores, models, ports, stacks, survey, variables
from neuron_path.machine.status import Status
from neuron_path.serving import artifacts, flags, settings

# A server and a script share the name, so that starting either ends the other.
_NAME = "vLLM process"
_SCRIPT_SECONDS = 24 * 3600


@dataclass(frozen=True)
class Server:
    """A healthy `vllm serve`. `shell` is what to paste in a terminal to start the same one."""

    url: str
    shell: str
    _child: child.Child

    @property
    def running(self) -> bool:
        return self._child.running

    def output(self) -> str:
        """The end of the server's log."""
        return self._child.output()

    def stop(self) -> None:
        self._child.stop()

    def __repr__(self) -> str:
        return f"<vLLM server at {self.url}, {'running' if self.running else 'stopped'}>"


def backend() -> str:
    """What serving runs on here: "native", "nxdi" or "cpu"."""
    return survey.current().serving.backend


def model_folder() -> Path:
    """The folder of the model that suits this machine, downloaded if it is not there yet."""
    return models.folder_for(survey.current().serving)


def prepare() -> None:
    """Install what the serving lessons need, if it is not there yet."""
    stacks.ready(survey.current().serving)
    model_folder()


def start(command: str) -> Server:
    """Run a `vllm serve` command in place of this notebook's earlier one, until it is healthy."""
    words = flags.split(command)
    engine = flags.keywords(words)
    port = engine.get("port", 8000)
    if engine.get("host") != ports.HOST:
        raise CourseError(
            f"Give `--host {ports.HOST}`. Otherwise vLLM answers anyone who can reach this machine."
        )
    if not isinstance(port, int):
        raise CourseError(f"--port takes a number, not {port!r}.")
    child.stop(_NAME)
    ports.require_free(port)
    launch = _launch(words, engine)
    with Status("Starting vLLM") as status:
        launch.child.wait_until(lambda: _healthy(port), status, settings.STARTUP_SECONDS)
    launch.worked()
    return Server(f"http://{ports.HOST}:{port}", launch.shell, launch.child)


def run(command: str, engine: Mapping[str, Any]) -> str:
    """Run a script that calls `LLM(**engine)`. Returns what to paste in a terminal to repeat it."""
    words = flags.split(command)
    if not words or "model" not in engine:
        raise CourseError("Give a command, and engine settings that include the model.")
    child.stop(_NAME)
    launch = _launch(words, engine)
    with Status(f"Running {shlex.join(words[:2])}") as status:
        launch.child.wait(status, _SCRIPT_SECONDS)
    launch.worked()
    return launch.shell


@dataclass(frozen=True)
class _Launch:
    child: child.Child
    shell: str
    compiled: Path | None

    def worked(self) -> None:
        if self.compiled:
            artifacts.mark_proven(self.compiled)


def _launch(words: list[str], engine: Mapping[str, Any]) -> _Launch:
    stack = survey.current().serving
    env = stacks.ready(stack)
    program = env.program(words[0])
    if stack.on_chip:
        cores.claim()
    compiled = artifacts.folder(engine, env) if stack.backend == "nxdi" else None
    if compiled:
        artifacts.discard_if_unproven(compiled)
    own = settings.variables_for(stack, compiled)
    process = child.start(
        _NAME,
        [program, *words[1:]],
        variables.changed(variables.outer(), {**stacks.activation(stack), **own}),
        uses_cores=stack.on_chip,
    )
    return _Launch(process, _shell(env.bin, own, words), compiled)


def _shell(bin_folder: Path, changes: variables.Changes, words: list[str]) -> str:
    lines = [f'export PATH={_quote(str(bin_folder))}:"$PATH"']
    for name, value in changes.items():
        lines.append(f"unset {name}" if value is None else f"export {name}={_quote(value)}")
    command = "".join((" \\\n  " if w.startswith("--") else " ") + _quote(w) for w in words)
    return "\n".join([*lines, command.strip()])


def _quote(word: str) -> str:
    if word.startswith("/") and (short := paths.short(word)).startswith("~/"):
        return "~/" + shlex.quote(short[2:])
    return shlex.quote(word)


def _healthy(port: int) -> bool:
    # http.client, because it ignores HTTP_PROXY.
    with closing(http.client.HTTPConnection(ports.HOST, port, timeout=2)) as connection:
        try:
            connection.request("GET", "/health")
            return connection.getresponse().status == 200
        except (OSError, http.client.HTTPException):
            return False
