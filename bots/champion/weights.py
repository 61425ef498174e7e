"""The fitted weights and their shapes. The scripts in benchmarks/champion/ write them.

This module stays uncompiled, so that a compiled one can import these names into C variables.
"""

import json
from functools import cache
from pathlib import Path
from typing import Any

#: Inputs that describe the position, and then all inputs, those for the move included.
POSITION_INPUTS, INPUTS = 16, 60
#: The network's loops spell this number out, which lets a compiler vectorise them.
UNITS = 32
#: A weight of 1 is stored as this.
SCALE = 1024
#: Inputs are cut off here and weights at MAX_WEIGHT, which keeps the sums exact.
MAX_INPUT, MAX_WEIGHT = 127, 2047
#: How many kinds of spare tile the sampler tells apart.
SPARE_KINDS = 24


@cache
def load(name: str) -> Any:
    return json.loads(Path(__file__).with_name(f"{name}.json").read_bytes())
