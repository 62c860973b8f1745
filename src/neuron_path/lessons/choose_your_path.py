"""Lesson 05's exercises and quiz."""

from typing import Any

from neuron_path.teaching.exercise import Answer, Case, Exercise, Mistake
from neuron_path.teaching.quiz import Option, Question


def forward(laptop_port: int, instance_port: int) -> str:
    return f"{laptop_port}:127.0.0.1:{instance_port}"


def _either_name(answer: Answer, *ports: int) -> object:
    found = answer(*ports)
    if isinstance(found, str):
        return found.removeprefix("-L").strip().replace("localhost", "127.0.0.1")
    return found


def free_cores(chips: list[dict[str, Any]]) -> int:
    return sum(chip["nc_count"] for chip in chips if not chip["neuron_processes"])


def _chip(cores: int, *pids: int) -> dict[str, Any]:
    return {"nc_count": cores, "neuron_processes": [{"pid": pid} for pid in pids]}


EXERCISES = (
    Exercise(
        solution=forward,
        minutes=2,
        cases=(Case(9999, 8888), Case(8000, 41234), Case(3000, 3000)),
        observe=_either_name,
        mistakes=(
            Mistake(
                lambda laptop, instance: f"{instance}:127.0.0.1:{laptop}",
                "The ports are the wrong way round. `-L` stands for local, and the local port, "
                "the one on your own computer, comes first.",
            ),
            Mistake(
                lambda laptop, instance: f"{laptop}:{instance}",
                "That is Docker's form. SSH also wants an address between the ports: where the "
                "instance should send the traffic.",
            ),
        ),
        hint="There are three parts, joined by colons. Look at the `ssh` line above.",
        explanation="The middle part is looked up on the instance, so `127.0.0.1` is the instance "
        "itself. In your browser you then use the first port, whatever the server printed.",
    ),
    Exercise(
        solution=free_cores,
        minutes=3,
        cases=(
            Case([_chip(2)]),
            Case([_chip(4, 7)]),
            Case([_chip(4, 7), _chip(4), _chip(4, 7, 8), _chip(4)]),
        ),
        mistakes=(
            Mistake(
                lambda chips: sum(not chip["neuron_processes"] for chip in chips),
                "That counts free chips. A chip has several cores: `nc_count` of them.",
            ),
            Mistake(
                lambda chips: sum(c["nc_count"] - len(c["neuron_processes"]) for c in chips),
                "That allows one core for each process. But one process can hold all of a chip's "
                "cores, and by default it does.",
            ),
            Mistake(
                lambda chips: sum(chip["nc_count"] for chip in chips),
                "That counts every core, held or not. Leave out the chips that have a process.",
            ),
        ),
        hint="Keep the chips whose `neuron_processes` is empty, and add up their `nc_count`.",
        explanation="On a one-chip instance the answer is all or nothing. That is why one "
        "forgotten notebook can block everything else.",
    ),
)

QUIZ = (
    Question(
        "On a trn1.2xlarge with the newest DLAMI, `neuron-ls` shows the chip but `doctor` says "
        "that training runs on the CPU. Why?",
        (
            Option(
                "The driver has not been loaded yet.",
                why="Then `neuron-ls` could not have shown the chip.",
            ),
            Option(
                "That image has no training stack that supports Trn1.",
                why="Its only training stack is the native one, which starts at Trn2. Launch an "
                "older image, or use the install line that `doctor` prints.",
                correct=True,
            ),
            Option(
                "You have not activated the right environment.",
                why="The course looks in every environment by itself, active or not.",
            ),
        ),
    ),
    Question(
        "Your browser cannot reach JupyterLab at the instance's public address. What now?",
        (
            Option(
                "Open port 8888 in the security group.",
                why="JupyterLab listens only on the instance's loopback address, so that would "
                "not help. It would also put a way to run code on the internet.",
            ),
            Option(
                "Start the course again with another port.",
                why="Any other port is on the loopback address too.",
            ),
            Option(
                "Connect with `ssh -L`, and browse to 127.0.0.1.",
                why="The tunnel carries your computer's port to the instance's loopback address, "
                "inside the SSH connection that you already have.",
                correct=True,
            ),
        ),
    ),
    Question(
        "Tonight you must summarise 200,000 stored support tickets with an existing model. Which "
        "route fits?",
        (
            Option(
                "Offline inference",
                why="All the prompts exist already, and nobody waits for any one of them. A script "
                "keeps the chip full, and ends when the work does.",
                correct=True,
            ),
            Option(
                "Online serving",
                why="It would work, but you would run a server, and write a client that keeps it "
                "busy, for requests that nobody is waiting on.",
            ),
            Option(
                "A training run",
                why="Training changes a model's weights. You only need its answers.",
            ),
        ),
    ),
)
