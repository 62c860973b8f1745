"""An instruction set: JSON Lines, each with a `split`, a `prompt` and an `answer`."""

from pathlib import Path
from typing import Annotated, Literal, TypedDict

import msgspec

from neuron_path.errors import CourseError

MOST_MEGABYTES = 50

_Words = Annotated[str, msgspec.Meta(pattern=r"\S")]


class Example(TypedDict):
    split: Literal["train", "held-out"]
    prompt: _Words
    answer: _Words


def read_instructions(file: str | Path) -> tuple[list[Example], list[Example]]:
    """The examples to train on, and those held out. No prompt may be in both."""
    examples = {
        number: _example(line, f"Line {number} of {file}")
        for number, line in enumerate(_text(Path(file)).split("\n"), 1)
        if line.strip()
    }
    train = [each for each in examples.values() if each["split"] == "train"]
    held_out = [each for each in examples.values() if each["split"] == "held-out"]
    if not train or not held_out:
        raise CourseError(f'{file} needs examples of both splits, "train" and "held-out".')

    trained_on = set(map(_question, train))
    for number, each in examples.items():
        if each["split"] == "held-out" and _question(each) in trained_on:
            raise CourseError(
                f"Line {number} of {file} is held out, but its prompt is also trained on, so it "
                "would test nothing. Change one of the two."
            )
    return train, held_out


def _text(file: Path) -> str:
    try:
        if file.stat().st_size > MOST_MEGABYTES * 1e6:
            raise CourseError(f"{file} is over {MOST_MEGABYTES} MB. Start with a part of it.")
        return file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise CourseError(f"{file} is not UTF-8 text. Save it again as UTF-8.") from None
    except OSError as error:
        raise CourseError(f"Cannot read {file}: {error.strerror}. Check its path.") from None


def _example(line: str, where: str) -> Example:
    try:
        return msgspec.json.decode(line, type=Example)
    except (msgspec.DecodeError, RecursionError) as error:
        raise CourseError(
            f"{where} is not an example: {error}.\nWrite each on one line, with a split of "
            '"train" or "held-out": {"split": "train", "prompt": "...", "answer": "..."}'
        ) from None


def _question(example: Example) -> str:
    return " ".join(example["prompt"].casefold().split())
