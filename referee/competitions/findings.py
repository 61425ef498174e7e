"""How a tournament was confined, in words."""

from mexican_train.referee.common.plural import counted
from mexican_train.referee.results.plan import TournamentPlan


def sandbox_in_words(plan: TournamentPlan) -> str:
    switches = [(each.date, each.sandbox) for each in plan.changes if each.sandbox]
    words = ("on" if plan.sandboxes[0] else "off") + " at first" * bool(switches)
    for date, switch in switches:
        state, games = "on" if switch.limits else "off", counted(switch.after_games, "game")
        words += f"; {state} from {date}, after {games}"
    risk = " Without it, a bot could read the seed, the other bots and the organiser's files."
    return f"{words}." + risk * (not plan.always_confined)
