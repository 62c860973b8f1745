import socket
import subprocess

import psutil
import pytest

from neuron_path import serving
from neuron_path.errors import CourseError
from neuron_path.machine import running
from neuron_path.serving import flags
from tests.support.dlami import eventually


@pytest.fixture
def command(dlami):
    dlami.boot("trn1.2xlarge", "2.31")
    return f"vllm serve {dlami.give_model()} --host 127.0.0.1 --port {serving.free_port()}"


def test_running_the_cell_twice_leaves_one_server(dlami, command):
    first, second = serving.start(command), serving.start(command)
    assert (first.running, second.running) == (False, True)
    assert [psutil.pid_exists(call["pid"]) for call in dlami.calls("vllm")] == [False, True]
    assert len(running.records()) == 1


def test_a_taken_port_and_the_try_after_it(dlami, command):
    port = int(command.split()[-1])
    # As another vLLM would hold it: sharing allowed, so the kernel itself would not object.
    with socket.create_server(("127.0.0.1", port), reuse_port=True):
        with pytest.raises(CourseError, match=f"Port {port} is taken"):
            serving.start(command)
        assert not dlami.calls("vllm")
    assert serving.start(command).running


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("--host 127.0.0.1", "", "Give `--host 127.0.0.1`"),
        ("--port ", "--port x", "--port takes a number"),
        ("--port ", "--port 99", "is not a port"),
        ("vllm serve", "vllm", "must begin with `vllm serve MODEL`"),
        ("--host", "'--host", "No closing quotation"),
    ],
)
def test_a_bad_command_starts_nothing(dlami, command, old, new, words):
    with pytest.raises(CourseError, match=words):
        serving.start(command.replace(old, new))
    assert not dlami.calls("vllm")


def test_compiled_artifacts_are_used_again_only_if_they_fit_and_have_worked(dlami, command):
    def found_artifacts(line):
        serving.start(line)
        return dlami.calls("vllm")[-1]["found_artifacts"]

    (dlami.root / "before-serving.py").write_text("raise MemoryError('the compile died')")
    with pytest.raises(CourseError, match="MemoryError: the compile died"):
        serving.start(command)
    (dlami.root / "before-serving.py").unlink()

    assert not found_artifacts(command)
    assert found_artifacts(f"{command} --served-model-name other")
    assert not found_artifacts(f"{command} --max-model-len 256")
    (serving.model_folder() / "model.safetensors").write_text("fine-tuned")
    assert not found_artifacts(command)


def test_the_shown_lines_work_when_pasted(dlami, command):
    server = serving.start(f"""{command} --additional-config '{{"a b": "$HOME"}}'""")
    server.stop()
    pasted = subprocess.Popen(["bash", "-c", server.shell.replace("vllm serve", "exec vllm serve")])
    try:
        eventually(lambda: len(dlami.calls("vllm")) == 2)
    finally:
        pasted.terminate()
        pasted.wait()
    ours, theirs = dlami.calls("vllm")
    assert theirs["argv"] == ours["argv"]
    assert theirs["env"]["NEURON_COMPILED_ARTIFACTS"] == ours["env"]["NEURON_COMPILED_ARTIFACTS"]


def test_flags_become_keywords():
    line = """vllm serve m -tp 2 --max_model_len=64 \\\n --no-x --y --config '{"a": [1]}' --z a b"""
    assert flags.keywords(flags.split(line)) == {
        "model": "m",
        "tensor_parallel_size": 2,
        "max_model_len": 64,
        "x": False,
        "y": True,
        "config": {"a": [1]},
        "z": ["a", "b"],
    }
