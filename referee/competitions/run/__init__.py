"""Playing a competition's games: in this process, in a pool of processes, or on a cluster."""
