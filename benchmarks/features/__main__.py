"""Time each feature on one sequence, on a usual input and on ten times that."""

import argparse
import importlib
import os
import pkgutil
import re
from collections import defaultdict
from pathlib import Path

from threadpoolctl import threadpool_limits

from benchmarks.timing import describe_machine, duration, seconds


def main() -> None:
    areas = [m.name for m in pkgutil.iter_modules([str(Path(__file__).parent)]) if m.name[0] != "_"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("areas", nargs="*", default=areas, help=", ".join(areas))
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    parser.add_argument("--only", default="", help="a regular expression on the feature")
    options = parser.parse_args()
    modules = [importlib.import_module(f"benchmarks.features.{a}") for a in options.areas]
    with threadpool_limits(options.threads):
        print(describe_machine(), end="\n\n")
        for module in modules:
            times = defaultdict(list)
            for name, size, call in module.cases():
                if re.search(options.only, name):
                    times[name].append(f"{size}: {duration(seconds(call, 0.2))}")
            for name in sorted(times):
                print(f"{name}\n    " + " | ".join(times[name]), flush=True)


if __name__ == "__main__":
    main()
