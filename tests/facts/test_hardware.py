"""Figures that AWS publishes apart must agree with each other, and each must name a real page."""

import re

import pytest

from neuron_path.facts import roofline
from neuron_path.facts.engines import ENGINES, LAYER
from neuron_path.facts.hardware import (
    CHIP_OF_FAMILY,
    INSTANCES,
    KIB,
    TRAINIUM1,
    TRAINIUM2,
    TRAINIUM3,
)
from neuron_path.facts.links import PAGES
from neuron_path.facts.tiles import TILE

CHIPS = list(CHIP_OF_FAMILY.values())
each_chip = pytest.mark.parametrize("chip", CHIPS, ids=CHIP_OF_FAMILY)


def test_every_source_is_a_page():
    cores = [chip.core for chip in CHIPS]
    for fact in (*CHIPS, *cores, *INSTANCES.values(), *ENGINES, *LAYER, TILE):
        assert fact.sources, fact
        assert set(fact.sources) <= set(PAGES), fact


@pytest.mark.parametrize("key", PAGES)
def test_page_has_a_fixed_version_and_a_bare_path(key):
    page = PAGES[key]
    assert re.fullmatch(r"\d+\.\d+\.\d+", page.sdk)
    assert re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)*", page.path, re.ASCII)
    assert not page.path.endswith((".html", ".rst", ".md", ".ipynb"))
    assert page.url.endswith(f"/en/v{page.sdk}/{page.path}.html")


@each_chip
def test_a_cores_peak_is_its_array_times_its_clock(chip):
    peak = 2 * TILE.k * TILE.m * chip.core.tensor_hz
    assert peak == pytest.approx(chip.core.bf16_flops, rel=0.01)


@each_chip
def test_tensor_engines_make_up_most_of_a_chips_peak(chip):
    assert 0.94 < chip.physical_cores * chip.core.bf16_flops / chip.bf16_flops <= 1


def test_memories_divide_as_the_kernel_guide_says():
    core = TRAINIUM2.core
    assert core.sbuf_bytes == core.partitions * 224 * KIB
    assert core.psum_bytes == core.partitions * TILE.psum_banks * TILE.n * 4


def test_logical_cores_of_the_largest_instances():
    assert INSTANCES["trn1.32xlarge"].logical_cores == 32
    assert INSTANCES["trn2.48xlarge"].logical_cores == 64


def test_ridges():
    ridges = [round(roofline.ridge(chip)) for chip in (TRAINIUM1, TRAINIUM2, TRAINIUM3)]
    assert ridges == [216, 230, 137]


@each_chip
def test_the_slope_meets_the_roof_at_the_ridge(chip):
    ridge = roofline.ridge(chip)
    assert roofline.attainable(chip, ridge / 2) == pytest.approx(chip.bf16_flops / 2)
    assert roofline.attainable(chip, ridge * 2) == chip.bf16_flops


def test_matmul_intensity():
    assert roofline.matmul_intensity(300, 300, 300) == 100
    assert roofline.matmul_intensity(1, 4096, 4096) == pytest.approx(1, rel=0.001)
