"""Games in process, against the simulator in C, and the environments against each other."""

import time

import numpy as np

import mexican_train

from .measuring import CLASSIC, built, on_one_core, output_of, report

PAIRS = 41
VECTOR_GAMES = 256


def first_move(view, legal):
    return legal[0]


def by_play(bot):
    return lambda seed: mexican_train.play([bot] * 4, CLASSIC, seed=seed)


def by_playing_out(policy):
    def play(seed):
        state = mexican_train.State(CLASSIC, seed=seed)
        state.play_out(policy)
        while state.next_round():
            state.play_out(policy)

    return play


def against_simulator(what, play, games, *simulated):
    pairs = []
    with on_one_core():
        for batch in range(PAIRS):
            theirs = float(output_of(built("simulator"), *simulated).split()[0])
            began = time.process_time()
            for game in range(games):
                play(f"{batch} {game}")
            pairs.append((games / (time.process_time() - began), 1 / theirs))
    report(what, pairs, "games a second")


def library():
    against_simulator("play / C simulator", by_play("random"), 400, 2000)
    against_simulator("State.play_out / C simulator", by_playing_out("random"), 400, 2000)
    against_simulator("play, with functions / C simulator", by_play(first_move), 200, 2000)


def planning():
    for name, play in (("play", by_play), ("State.play_out", by_playing_out)):
        against_simulator(
            f"{name}, with planners / C planners", play("planner"), 200, 400, "planner"
        )


def vector_steps_a_second(envs, seed, calls=200):
    """Only `step` is timed. A row that only begins its next game does not count as a step."""
    generator, seconds, steps = np.random.default_rng(seed), 0, 0
    _, infos = envs.reset(seed=seed * VECTOR_GAMES)
    for _ in range(calls):
        masks = infos["action_mask"]
        actions = (masks * generator.integers(1, 128, masks.shape[1], np.int8)).argmax(axis=1)
        began = time.process_time()
        *_, infos = envs.step(actions)
        seconds += time.process_time() - began
        steps += infos["_illegal"].sum()
    return steps / seconds


def aec_steps_a_second(env, seed, games=3):
    """A step is `last`, for the observation, and `step`. Every seat's steps count."""
    generator, steps, actions = np.random.default_rng(seed), 0, []
    for game in range(games):
        env.reset(seed=seed * games + game)
        actions.append([])
        while not env.terminations[env.agent_selection]:
            legal = env.legal_moves()
            actions[-1].append(env.action_of(legal[generator.integers(len(legal))]))
            env.step(actions[-1][-1])
    # The games are timed when they are played again, so that choosing the actions is left out.
    began = time.process_time()
    for game in range(games):
        env.reset(seed=seed * games + game)
        for action in actions[game]:
            env.last()
            env.step(action)
        steps += len(actions[game])
    return steps / (time.process_time() - began)


def vector():
    envs = mexican_train.vector_env(VECTOR_GAMES, ["random"] * 3, CLASSIC)
    env = mexican_train.aec_env(CLASSIC)
    with on_one_core():
        pairs = [
            (vector_steps_a_second(envs, seed), aec_steps_a_second(env, seed)) for seed in range(31)
        ]
    report("vector_env / aec_env", pairs, "steps a second")
