"""The cost of a million of anything, and a few of the Inf1 benchmarks that AWS publishes.

The rows are those of PAGES["inf1-performance"], last updated on 16 September 2024 and rounded as
that page rounds them. Its hourly rate is the effective rate of a Reserved Instance in US East
(N. Virginia) at that date, and is no guide to a price today.
"""

from dataclasses import dataclass
from typing import Literal


def per_million(usd_per_hour: float, per_second: float) -> float:
    """Dollars for a million inferences or tokens, on a machine that is never idle."""
    return 1e6 / per_second / 3600 * usd_per_hour


@dataclass(frozen=True)
class Published:
    """A row of AWS's table. Throughput is in inferences a second."""

    model: str
    mode: Literal["real time", "batch"]
    per_second: int
    p50_ms: int
    p99_ms: int
    usd_per_million: float
    instance: str = "inf1.xlarge"
    usd_per_hour: float = 0.110


INF1 = (
    Published("bert-base-cased", "real time", 126, 8, 8, 0.243),
    Published("bert-base-cased", "batch", 1095, 58, 65, 0.028),
    Published("distilroberta-base", "real time", 417, 7, 8, 0.073),
    Published("distilroberta-base", "batch", 1513, 15, 26, 0.020),
)
