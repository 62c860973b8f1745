from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def course_home(request, tmp_path, monkeypatch):
    """Every test gets an empty course folder, except those that need the installed stacks."""
    if request.node.get_closest_marker("stack"):
        return None
    monkeypatch.setenv("NEURON_PATH_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def corpus():
    """Real output of the Neuron tools. It is other people's data, so it is kept outside."""
    folder = Path(__file__).parents[2] / "shared" / "corpus"
    if not folder.is_dir():
        pytest.skip("the captures of real Neuron tools are not at ../shared/corpus")
    return folder
