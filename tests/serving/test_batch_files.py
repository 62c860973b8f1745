"""Prompts as editors and spreadsheets save them."""

import csv
import runpy

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from neuron_path import paths

FILES = runpy.run_path(str(paths.course() / "notebooks/level3-vllm/batch_files.py"))


@pytest.fixture
def read(tmp_path):
    def read(name, data):
        (tmp_path / name).write_bytes(data if isinstance(data, bytes) else data.encode())
        return FILES["read_prompts"](tmp_path / name)

    return read


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("p.csv", 'id,prompt\n007,"Hi, café"\nb,Bye'),
        ("P.CSV", "\ufeffsep=;\r\nID;Prompt ;;\r\n007;Hi, café;;\r\n;;;\r\nb;Bye;;\r\n"),
        ("p.csv", 'My prompts\r\rprompt, id\r"Hi, café", 007\rprompt, id\rBye, b\r'),
        ("p.txt", "id\tprompt\n007\tHi, café\nb\tBye\n"),
        ("p.jsonl", '\ufeff{"id":"007","prompt":"Hi, café"}\r\n\r\n{"Prompt":"Bye","ID":"b"}'),
    ],
)
def test_every_form_reads_alike(read, name, text):
    assert read(name, text) == [
        {"id": "007", "prompt": "Hi, café", "error": None},
        {"id": "b", "prompt": "Bye", "error": None},
    ]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("p.txt", "\nHi, you; all\n\na\u2028b"),
        ("p.csv", "prompt\nHi, you; all\n\na\u2028b"),
        ("p.jsonl", '\n"Hi, you; all"\n\n{"prompt": "a\u2028b"}'),
    ],
)
def test_with_no_ids_a_row_has_its_line_number(read, name, text):
    rows = [(row["id"], row["prompt"]) for row in read(name, text)]
    assert rows == [(2, "Hi, you; all"), (4, "a\u2028b")]


@pytest.mark.parametrize(
    ("name", "bad", "words"),
    [
        ("p.csv", "2,Hi, you", "more cells than the header"),
        ("p.csv", '2,"Hi', "a quote is not closed"),
        ("p.csv", "2", "the prompt is empty"),
        ("p.jsonl", '{"prompt": "Hi"', "not JSON"),
        ("p.jsonl", '{"text": "Hi"}', "needs a `prompt`"),
        ("p.jsonl", '{"id": [], "prompt": "Hi"}', "`id` must be"),
        ("p.jsonl", '"\\ud83d"', "half of a character"),
        pytest.param("p.jsonl", "[" * 200_000, "not JSON", id="deep"),
        pytest.param("p.csv", "2," + "x" * 1_000_001, "over 1,000,000 characters", id="long"),
    ],
)
def test_a_bad_row_spoils_no_other(read, name, bad, words):
    around = 'id,prompt\n1,a\n{}\n3,"c"' if name == "p.csv" else '\n"a"\n{}\n"c"'
    first, middle, last = read(name, around.format(bad))
    assert [(row["prompt"], row["error"]) for row in (first, last)] == [("a", None), ("c", None)]
    assert middle["error"].startswith("line 3: ")
    assert words in middle["error"]


@pytest.mark.parametrize(
    ("name", "data", "words"),
    [
        ("p.txt", " \n", "has no prompts"),
        ("p.txt", "café".encode("cp1252"), "not UTF-8"),
        ("p.txt", "Hi".encode("utf-16-le"), "not UTF-8"),
        ("p.csv", "id,question\n1,Hi", "needs a header"),
        ("p.csv", "prompt,Prompt\na,b", "two columns"),
        ("p.json", "[]", "name the file .jsonl"),
    ],
)
def test_an_unusable_file_says_why(read, name, data, words):
    with pytest.raises(FILES["BadFile"], match=words):
        read(name, data)


def test_a_huge_file_is_refused(tmp_path):
    with (tmp_path / "p.txt").open("wb") as file:
        file.truncate(FILES["LARGEST_FILE"] + 1)
    with pytest.raises(FILES["BadFile"], match="over 50 MiB"):
        FILES["read_prompts"](tmp_path / "p.txt")


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.text('a ,;"\n\té').map(str.strip).filter(bool), min_size=1), st.sampled_from(",;\t")
)
def test_what_a_spreadsheet_writes_comes_back(tmp_path, prompts, delimiter):
    with (tmp_path / "p.csv").open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows([("id", "prompt"), *enumerate(prompts)])
    assert [row["prompt"] for row in FILES["read_prompts"](tmp_path / "p.csv")] == prompts
