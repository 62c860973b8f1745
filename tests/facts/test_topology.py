import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from neuron_path.errors import CourseError
from neuron_path.facts.links import PAGES
from neuron_path.facts.topology import TOPOLOGIES, TRN1, TRN1N, TRN2, ULTRASERVER, all_reduce


def trn2_links(corpus):
    devices = json.loads((corpus / "neuron-ls/trn2-48xl-lnc2-16-devices-idle.json").read_bytes())
    return {device["neuron_device"]: device["connected_to"] for device in devices}


def trn1_links(corpus):
    text = (corpus / "neuron-ls/trn1-32xl-runtime2.15-training.txt").read_text(encoding="utf-8")
    rows = re.findall(r"^\| (\d+) \| 2 \| 32 GB \| ([\d, ]+) \|", text, re.MULTILINE)
    return {int(chip): [int(other) for other in others.split(",")] for chip, others in rows}


def distances(links, start):
    found, queue = {start: 0}, [start]
    for chip in queue:
        for other in set(links[chip]) - set(found):
            found[other] = found[chip] + 1
            queue.append(other)
    return found


@pytest.mark.parametrize(("topology", "read"), [(TRN2, trn2_links), (TRN1, trn1_links)])
def test_links_and_hops_are_those_of_a_real_instance(corpus, topology, read):
    links = read(corpus)
    assert len(links) == topology.chips
    for start in links:
        assert topology.neighbours(start) == sorted(links[start])
        assert {end: topology.hops(start, end) for end in links} == distances(links, start)


def test_an_ultraserver_is_four_real_instances_with_like_chips_in_rings(corpus):
    links = {
        16 * instance + chip: [16 * instance + other for other in others]
        + [16 * ((instance + way) % 4) + chip for way in (-1, 1)]
        for instance in range(4)
        for chip, others in trn2_links(corpus).items()
    }
    for start in links:
        assert {end: ULTRASERVER.hops(start, end) for end in links} == distances(links, start)


def test_chip_0_has_the_neighbours_in_the_neuron_ls_guide():
    assert TRN2.neighbours(0) == [1, 3, 4, 12]


@pytest.mark.parametrize("chip", [-1, 16, 1.5, "3"])
def test_a_chip_that_is_not_there_is_refused(chip):
    with pytest.raises(CourseError, match="from 0 to 15"):
        TRN2.hops(0, chip)


def test_figures_agree_with_what_other_pages_say_of_them():
    assert TRN2.efa_per_chip * 8 == 200e9
    assert ULTRASERVER.torus_bandwidth + ULTRASERVER.ring_bandwidth == 1.28e12


@pytest.mark.parametrize("topology", TOPOLOGIES, ids=lambda topology: topology.name)
def test_every_topology_names_its_sources(topology):
    assert topology.sources and set(topology.sources) <= set(PAGES)


def test_one_instance_worked_by_hand():
    # 30 steps of 1 GB at 512 GB/s, and of 2 µs.
    estimate = all_reduce(TRN2, 16e9)
    assert (estimate.neuronlink, estimate.efa) == (pytest.approx(30 / 512), 0)
    assert estimate.seconds == pytest.approx(30 / 512 + 60e-6)


def test_four_instances_worked_by_hand():
    # A chip's share is 1 GB: 6 steps of 0.25 GB, at 25 GB/s over EFA or 128 GB/s over the rings.
    apart, ultra = all_reduce(TRN2, 16e9, copies=4), all_reduce(ULTRASERVER, 16e9)
    assert (apart.efa, apart.latency) == pytest.approx((1.5 / 25, 60e-6 + 90e-6))
    assert (ultra.neuronlink, ultra.latency) == pytest.approx((30 / 512 + 1.5 / 128, 72e-6))


def test_two_ultraservers_send_only_a_64th_of_the_tensor_from_each_chip():
    assert all_reduce(ULTRASERVER, 64e9, copies=2).efa == pytest.approx(1 / 25)


@given(st.integers(1, 2**40), st.integers(2, 1000))
def test_each_bandwidth_moves_only_its_own_part(size, copies):
    cautious = all_reduce(TRN1, size, copies=copies)
    generous = all_reduce(TRN1, size, copies=copies, sending_share=1)
    faster_network = all_reduce(TRN1N, size, copies=copies)
    assert (generous.neuronlink * 2, generous.efa) == (cautious.neuronlink, cautious.efa)
    assert (faster_network.neuronlink, faster_network.efa * 2) == (
        cautious.neuronlink,
        cautious.efa,
    )


@pytest.mark.parametrize(
    "bad",
    [
        {"size": -1},
        {"size": float("nan")},
        {"copies": 0},
        {"sending_share": 0},
        {"sending_share": 2},
    ],
)
def test_an_impossible_all_reduce_is_refused(bad):
    with pytest.raises(CourseError, match="An all-reduce needs"):
        all_reduce(TRN2, **{"size": 1} | bad)
