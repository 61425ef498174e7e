"""Everything that touches the world: processes, clocks, files and terminals."""

VERSION = "0.2.0"
