"""python -m benchmarks.papers DATA_FOLDER [PART ...] [--figures FOLDER]

Prints the tables of docs/papers.md. Everything runs on one thread, and times are the process's CPU time.
"""

import argparse
from pathlib import Path
from time import process_time

from threadpoolctl import threadpool_limits

from benchmarks.papers import kiko, oss, timing
from causeboard import parallel

PARTS = {
    "theta": oss.theta_histograms,
    "icp": oss.against_icp,
    "random": oss.random_graphs,
    "hidden": oss.hidden_confounder,
    "diamond": kiko.diamond,
    "pairs": kiko.tuebingen,
    "larger": kiko.larger_graphs,
    "oss-time": timing.oss_curves,
    "kiko-time": timing.kiko_curves,
    "autograd": timing.against_autograd,
}


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds tuebingen/; only 'pairs' reads it")
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument("--figures", type=Path, help="write the plots into this folder")
    parser.add_argument("--methods", nargs="+", default=kiko.METHODS, help="for diamond, pairs and larger")
    parser.add_argument("--runs", type=int, help="seeds for each row, in place of each part's own number")
    options = parser.parse_args()
    parts = options.parts or list(PARTS)
    if unknown := [name for name in parts if name not in PARTS]:
        parser.error(f"there is no part {unknown[0]}; choose from {', '.join(PARTS)}")
    if "pairs" in parts and not (options.data / "tuebingen" / "pairmeta.txt").is_file():
        parser.error(f"{options.data} holds no tuebingen/pairmeta.txt")
    with threadpool_limits(1), parallel.using(workers=1):
        for name in parts:
            start = process_time()
            table = PARTS[name](options)
            print(f"\n## {name} ({process_time() - start:.0f} s)\n")
            print(table.to_string(index=False, float_format="{:.3g}".format), flush=True)


if __name__ == "__main__":
    main()
