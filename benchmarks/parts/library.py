"""Games in process, against the simulator in C."""

import time

import mexican_train

from .measuring import CLASSIC, built, on_one_core, output_of, report


def by_functions(seed):
    mexican_train.play(["random"] * 4, CLASSIC, seed=seed)


def by_playing_out(seed):
    state = mexican_train.State(CLASSIC, seed=seed)
    state.play_out()
    while state.next_round():
        state.play_out()


def library():
    for name, play in (("State.play_out", by_playing_out), ("play", by_functions)):
        pairs = []
        with on_one_core():
            for batch in range(41):
                theirs = float(output_of(built("simulator"), 2000).split()[0])
                began = time.process_time()
                for game in range(400):
                    play(f"{batch} {game}")
                pairs.append((400 / (time.process_time() - began), 1 / theirs))
        report(f"{name} / C simulator", pairs, "games a second")
