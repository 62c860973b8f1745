import json
import re

import pytest

from neuron_path import paths
from neuron_path.errors import CourseError
from neuron_path.training import instructions, read_instructions

TRAIN = {"split": "train", "prompt": "Où est Paris ?", "answer": "En France"}
HELD_OUT = {"split": "held-out", "prompt": "Where is\u2028Rome?", "answer": "Italy"}


def lines(*rows):
    return "\n".join(json.dumps(row, ensure_ascii=False) for row in rows).encode()


@pytest.fixture
def read(tmp_path):
    def from_bytes(content):
        (tmp_path / "set.jsonl").write_bytes(content)
        return read_instructions(tmp_path / "set.jsonl")

    return from_bytes


def test_the_lessons_set_fills_its_batches_and_keeps_one_format():
    train, held_out = read_instructions(
        paths.course() / "notebooks/level2-setup/instructions.jsonl"
    )
    assert (len(train), len(held_out)) == (48, 8)
    for example in train + held_out:
        assert re.fullmatch(r"Answer: [^|]+ \| Topic: \w+", example["answer"])


def test_a_file_from_windows_with_blank_lines_and_other_fields_reads_the_same(read):
    content = b"\xef\xbb\xbf" + lines({**TRAIN, "id": 7}, HELD_OUT).replace(b"\n", b"\r\n \r\n")
    assert read(content) == ([TRAIN], [HELD_OUT])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "both splits"),
        (lines(TRAIN), "both splits"),
        (lines(TRAIN, {**HELD_OUT, "split": "test"}), "Line 2 .*'test'"),
        (lines(TRAIN, {"split": "train", "prompt": "Hi"}), "Line 2 .*`answer`"),
        (lines({**TRAIN, "answer": " "}), r"Line 1 .*\$.answer"),
        (lines({**TRAIN, "answer": 8}), r"Line 1 .*got `int`"),
        (json.dumps(TRAIN, indent=2).encode(), "Write each on one line"),
        (b'{"other": ' + b"[" * 100_000, "Line 1"),
        (lines(TRAIN, {**HELD_OUT, "prompt": "où est  paris ?"}), "Line 2 .*also trained on"),
        (lines(TRAIN, HELD_OUT).decode().encode("utf-16"), "not UTF-8"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(read, content, cause):
    with pytest.raises(CourseError, match=cause):
        read(content)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(CourseError, match=r"absent\.jsonl: No such file"):
        read_instructions(tmp_path / "absent.jsonl")


def test_a_file_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(instructions, "MOST_MEGABYTES", 0)
    with pytest.raises(CourseError, match="is over 0 MB"):
        read(lines(TRAIN, HELD_OUT))
