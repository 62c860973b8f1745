import json

import pytest

from neuron_path import training
from neuron_path.errors import CourseError
from neuron_path.facts.hardware import INSTANCES
from neuron_path.facts.workers import WORKER_COUNTS, smallest_group


@pytest.mark.parametrize("name", WORKER_COUNTS)
def test_one_chip_is_the_smallest_group_in_every_published_list(name):
    assert smallest_group(name, None) == WORKER_COUNTS[name][1]
    assert WORKER_COUNTS[name][-1] == INSTANCES[name].logical_cores


@pytest.mark.parametrize(
    ("instance", "sdk", "count"),
    [
        ("trn1.2xlarge", "2.28", 2),
        ("trn1.32xlarge", "2.28", 2),
        ("inf2.xlarge", "2.28", 2),
        ("trn2.3xlarge", "2.33", 4),
        ("trn2.48xlarge", "2.31", 4),
        ("trn2.3xlarge", "2.32", 2),  # no training stack, so the workers are the CPU's
    ],
)
def test_worker_count(dlami, instance, sdk, count):
    dlami.boot(instance, sdk)
    assert training.worker_count() == count


def boot_with_cores(dlami, cores):
    chip = {"neuron_device": 0, "instance_type": "trn2.3xlarge", "nc_count": cores}
    dlami.boot("trn2.3xlarge", "2.33", json.dumps([chip]))


@pytest.mark.parametrize(("cores", "count"), [(8, 8), (None, 4)])
def test_neuron_ls_is_believed_before_the_default_lnc(dlami, cores, count):
    boot_with_cores(dlami, cores)
    assert training.worker_count() == count


def test_a_single_core_is_refused_with_the_next_step(dlami):
    boot_with_cores(dlami, 1)
    with pytest.raises(CourseError, match="ask for a whole chip"):
        training.worker_count()
