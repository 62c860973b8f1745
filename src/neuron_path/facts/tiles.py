"""The largest tiles that a NeuronCore-v3 takes, for dense BF16."""

from dataclasses import dataclass

from neuron_path.facts.hardware import CORE_V3


@dataclass(frozen=True)
class TileLimits:
    """`k`, `m` and `n` bound one matmul: stationary [k, m] with moving [k, n] gives [m, n]."""

    k: int
    m: int
    n: int
    psum_banks: int
    partition_groups: tuple[int, ...]  # a tile starts at a multiple of the least that holds it
    sources: tuple[str, ...]
    notes: tuple[str, ...]


TILE = TileLimits(
    k=CORE_V3.partitions,
    m=128,
    n=512,
    psum_banks=8,
    partition_groups=(32, 64, 128),
    sources=("nki-tiling", "nki-trainium1", "nki-trainium2"),
    notes=(
        "The Trainium2 kernel guide lists only what changed, so the tile limits and the PSUM "
        "banks come from the first generation's guide.",
        "The NeuronCore-v3 page gives 28MB of on-chip memory in all; we take the kernel guide's "
        "28 MiB of SBUF and 2 MiB of PSUM.",
        "NKI's reference speaks of a usable part of SBUF but gives no figure; we take the whole.",
    ),
)
