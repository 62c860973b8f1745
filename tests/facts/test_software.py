import pytest

from neuron_path.facts.links import PAGES
from neuron_path.facts.releases import RELEASES
from neuron_path.facts.software import BACKEND_NAMES, GENERATIONS, LAYERS, MILESTONES, WORK


@pytest.mark.parametrize("layer", LAYERS, ids=lambda layer: layer.name)
def test_a_layer_is_filled_on_every_route_and_names_its_sources(layer):
    assert all(layer.parts[work][generation].name for work in WORK for generation in GENERATIONS)
    assert layer.sources and set(layer.sources) <= set(PAGES)


@pytest.mark.parametrize("work", WORK)
def test_only_the_plugin_and_its_cache_differ_between_generations_as_lesson_01_says(work):
    differing = [layer.name for layer in LAYERS if len(set(layer.parts[work].values())) > 1]
    assert differing == ["Plugin", "Compile cache"]


def test_every_release_after_the_first_says_what_changed():
    assert list(MILESTONES) == [release.sdk for release in RELEASES[1:]]


def test_every_back_end_has_a_name():
    shipped = {name for release in RELEASES for name in release.training + release.serving}
    assert shipped == set(BACKEND_NAMES)
