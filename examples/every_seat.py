"""In the PettingZoo environment, `player_0` acts at random against three planners."""

from mexican_train import aec_env, builtin

env = aec_env()
env.reset(seed=7)
for agent in env.agent_iter():
    observation, reward, terminated, truncated, info = env.last()
    if terminated or truncated:
        print(agent, info["total"])
        env.step(None)
    elif agent == "player_0":
        env.step(env.action_space(agent).sample(observation["action_mask"]))
    else:
        env.step(env.action_of(builtin("planner")(env.view(), env.legal_moves())))
