"""Time calls, and describe the machine that they ran on."""

import os
import platform
import time
from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import TypeVar

import psutil
from threadpoolctl import threadpool_info

R = TypeVar("R")


@dataclass(frozen=True)
class Comparison:
    """Our call beside a baseline's, and the ratio that we aim for.

    `baseline_scale` multiplies the time of a baseline that does only a sample of the job. `floor`
    only allocates and fills the output.
    """

    job: str
    baseline_name: str
    target: float
    ours: Callable[[], object]
    baseline: Callable[[], object]
    baseline_scale: float = 1.0
    floor: Callable[[], object] | None = None


def timed(call: Callable[[], R]) -> tuple[float, R]:
    """Return the seconds that one call takes, and its result."""
    started = time.perf_counter()
    result = call()
    return time.perf_counter() - started, result


def seconds(call: Callable[[], object], patience: float = 1.5) -> float:
    """Return the best of up to 25 runs in about `patience` seconds.

    The first run, which may compile, stands alone only if it takes over 10 s.
    """
    times: list[float] = []
    while len(times) < 25 and (sum(times[1:]) < patience and sum(times[:1]) < 10):
        times.append(timed(call)[0])
    return min(times)


def duration(value: float) -> str:
    """Spell a number of seconds in a unit that suits it."""
    units = [("days", 86400), ("h", 3600), ("min", 60), ("s", 1), ("ms", 1e-3), ("µs", 1e-6)]
    name, size = next(((n, s) for n, s in units if value >= s * (2 if s > 1 else 1)), units[-1])
    return f"{float(f'{value / size:.3g}'):g} {name}"


def describe_machine() -> str:
    """Return the hardware, the libraries, and the BLAS and thread settings."""
    cpu = Path("/proc/cpuinfo")
    lines = cpu.read_text().splitlines() if cpu.exists() else []
    name = next((s.split(": ")[1] for s in lines if s.startswith("model name")), platform.machine())
    pools = {
        f"{pool['internal_api']} {pool['version']} "
        f"({pool.get('architecture')}, {pool['num_threads']} threads)"
        for pool in threadpool_info()
        if pool["user_api"] == "blas"
    }
    target = os.environ.get("NUMBA_CPU_NAME", "this processor")
    libraries = (f"{n} {version(n)}" for n in ("numpy", "scipy", "scikit-learn", "numba", "cvxopt"))
    return (
        f"{name}, {os.cpu_count()} cores, {psutil.virtual_memory().total / 2**30:.0f} GiB\n"
        f"Python {platform.python_version()}, {', '.join(libraries)}\n"
        f"BLAS: {', '.join(sorted(pools))}; numba compiles for {target}"
    )
