"""Lesson 10's exercises and quiz."""

import math
from typing import Any

from neuron_path.teaching.exercise import Case, Exercise, Mistake
from neuron_path.teaching.quiz import Option, Question


def cut_off(results: list[dict[str, Any]]) -> list[int]:
    return [row["id"] for row in results if row["finish_reason"] == "length"]


def _row(number: int, answer: str, tokens: int, reason: str) -> dict[str, Any]:
    return {
        "id": number,
        "prompt": "?",
        "answer": answer,
        "tokens": tokens,
        "finish_reason": reason,
    }


def smallest_job(startup: float, rate: float, share: float) -> int:
    working = startup / share - startup
    return math.ceil(working * rate)


EXERCISES = (
    Exercise(
        solution=cut_off,
        minutes=3,
        cases=(
            Case([_row(1, "Blue", 2, "stop"), _row(3, "First, mix the", 48, "length")]),
            Case([_row(1, "The end.", 48, "stop"), _row(2, "It works.", 48, "length")]),
            Case([_row(4, "Yes.", 3, "stop"), _row(7, "", 0, "error")]),
        ),
        mistakes=(
            Mistake(
                lambda rows: [n for n, row in enumerate(rows) if row["finish_reason"] == "length"],
                "Those are positions in the list. An `id` comes from the file, and need not even "
                "be a number.",
            ),
            Mistake(
                lambda rows: [row["id"] for row in rows if row["tokens"] >= 48],
                "An answer can end by itself on its very last allowed token, and the limit can be "
                "changed. One field says why it ended.",
            ),
            Mistake(
                lambda rows: [row["id"] for row in rows if row["finish_reason"] == "stop"],
                "`stop` is the good case: the model stopped by itself. You want the cut ones.",
            ),
            Mistake(
                lambda rows: [row["id"] for row in rows if row["finish_reason"] != "stop"],
                "That takes in the rows with an error too. They were never sent, and a higher "
                "`--max-tokens` will not mend them.",
            ),
        ),
        hint="Neither the text nor the token count settles it. Which field does?",
        explanation="A cut can fall just after a full stop, and look complete. Only "
        "`finish_reason` knows.",
    ),
    Exercise(
        solution=smallest_job,
        minutes=5,
        cases=(Case(60, 10, 0.25), Case(300, 4, 0.5), Case(45, 0.25, 0.125)),
        mistakes=(
            Mistake(
                lambda startup, rate, share: math.ceil(startup / share * rate),
                "`startup / share` is the whole run, and the engine answers nothing while it "
                "starts. Take the start-up off before you count prompts.",
            ),
            Mistake(
                lambda startup, rate, share: int((startup / share - startup) * rate),
                "Rounding down leaves the job slightly too small. Round up.",
            ),
            Mistake(
                lambda startup, rate, share: math.ceil((startup / share - startup) / rate),
                "`rate` is prompts a second, so seconds become prompts by multiplying.",
            ),
        ),
        hint="If starting is a quarter of the run, how long is the run? How much of it is left "
        "for answering?",
        explanation="The faster the engine, the larger a job must be to be worth starting. If "
        "small jobs come often, collect them, or keep a server running.",
    ),
)

QUIZ = (
    Question(
        "You have 10,000 prompts, and `max_num_seqs` is 8. How should the script pass them?",
        (
            Option(
                "In groups of 8, with one call for each group",
                why="Each call then waits for its longest answer, while the other places stand "
                "empty.",
            ),
            Option(
                "In large groups, saving after each call",
                why="The engine queues them, and fills each place as soon as it is free. The "
                "setting limits how many run at once, not how many you may pass. Saving between "
                "calls limits what an interruption costs.",
                correct=True,
            ),
            Option(
                "One by one, with one call for each prompt",
                why="Seven of the eight places would always be empty.",
            ),
        ),
    ),
    Question(
        "On a one-chip instance you call `LLM(...)` in a notebook cell. It answers, and the cell "
        "ends. Why does a `vllm serve` in the terminal now fail?",
        (
            Option(
                "The notebook's kernel still holds the cores.",
                why="The cell has ended, but the process has not. Shut the kernel down, or use a "
                "script.",
                correct=True,
            ),
            Option(
                "The `LLM` object is listening on port 8000.",
                why="It serves no HTTP. That is the point of it.",
            ),
            Option(
                "The two cannot share one compile cache.",
                why="They can, and with the same settings they do.",
            ),
        ),
    ),
    Question(
        "Many answers end with `length` after 48 tokens, and your prompts are short. What is the "
        "cheapest cure?",
        (
            Option(
                "Raise `max_model_len` in the engine's settings.",
                why="Short prompts and 48 tokens are nowhere near the context. You would pay for "
                "a compile, and get the same answers.",
            ),
            Option(
                "Raise `max_num_seqs` in the engine's settings.",
                why="That is how many prompts run at once. It has no effect on their length.",
            ),
            Option(
                "Raise `max_tokens` in the sampling settings.",
                why="That is the limit that they ran into, and changing it compiles nothing.",
                correct=True,
            ),
        ),
    ),
)
