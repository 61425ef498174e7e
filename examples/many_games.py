"""An agent that acts at random in eight games at once."""

import numpy as np

from mexican_train import vector_env

envs = vector_env(8, ["planner", "greedy"], "hub")
observations, infos = envs.reset(seed=7)
generator, totals = np.random.default_rng(0), []
while len(totals) < 8:
    masks = infos["action_mask"]
    actions = (generator.random(masks.shape) * masks).argmax(axis=1)
    observations, rewards, terminated, truncated, infos = envs.step(actions)
    totals.extend(infos["total"][terminated])
print(len(totals), "games, with a mean total of", np.mean(totals))
