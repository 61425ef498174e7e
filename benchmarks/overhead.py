"""What the referee costs, as ratios to baselines that are measured beside it.

    python benchmarks/overhead.py [PART...]

benchmarks/README.md explains each part. It needs Linux, a C compiler and an idle machine.
"""

import argparse
import os
import tempfile

from parts import library, memory, pipes, tables, tournaments

from mexican_train.engine.board import COMPILED

PARTS = (
    pipes.pipes,
    tournaments.planners,
    tournaments.serve,
    library.library,
    library.planning,
    library.vector,
    tables.startup,
    tables.jobs,
    memory.memory,
    memory.crowd,
)


def main():
    parts = {part.__name__: part for part in PARTS}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; by default all")
    chosen = parser.parse_args().parts or parts
    if unknown := set(chosen) - set(parts):
        parser.error(f"no such part: {', '.join(unknown)}")
    print(f"{'Compiled' if COMPILED else 'Uncompiled'} engine. Median ratio (least to most).")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in chosen:
            parts[name]()


if __name__ == "__main__":
    main()
