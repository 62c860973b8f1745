import json

import nbformat
import pytest
from click.testing import CliRunner

from neuron_path.cli import main
from neuron_path.teaching import catalog


def test_the_record_has_each_result_and_a_failure_fails(dlami, course_home, tmp_path):
    dlami.boot("trn1.2xlarge", "2.31")
    dlami.give_model()
    broken = tmp_path / "my notebook.ipynb"
    cell = nbformat.v4.new_code_cell("assert 1 + 1 == 3, 'the loss should have fallen'")
    nbformat.write(nbformat.v4.new_notebook(cells=[cell]), broken)

    result = CliRunner().invoke(main, ["verify", "1", str(broken), "offline-inference"])

    assert result.exit_code == 1
    assert "AssertionError: the loss should have fallen" in result.stderr
    assert result.stdout.endswith("2 passed, 1 failed\n")
    (path,) = (course_home / "verify").iterdir()
    record = json.loads(path.read_text())
    assert [(each["lesson"], each["backend"], each["result"]) for each in record["lessons"]] == [
        ("01-sdk-overview", None, "passed"),
        ("my notebook", None, "failed"),
        ("10-offline-inference", "nxdi", "passed"),
    ]
    assert all(each["seconds"] > 0 for each in record["lessons"])
    assert (record["format"], record["instance_type"]) == (1, "trn1.2xlarge")
    assert record["versions"]["serving"]["vllm-neuron"] == "0.5.3"
    assert path.name.startswith(record["date"][:10])
    assert str(tmp_path) not in path.read_text()
    assert not list(course_home.glob("progress*")), "the learner's progress plays no part"


@pytest.mark.parametrize(
    ("wanted", "words"),
    [("99", "There is no lesson '99'"), ("/no/06-first-training-run.ipynb", "There is no file")],
)
def test_a_wrong_name_runs_nothing(wanted, words):
    result = CliRunner().invoke(main, ["verify", "01", wanted])
    assert (result.exit_code, result.stdout) == (1, "")
    assert words in result.stderr


@pytest.mark.parametrize("wanted", ["6", "06", "First-Training-Run", "06-first-training-run.ipynb"])
def test_ways_to_name_a_lesson(wanted):
    assert catalog.find(wanted).name == "06-first-training-run"
