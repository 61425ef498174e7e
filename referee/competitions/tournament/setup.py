"""The names under which the command line imports a tournament."""

from mexican_train.referee.competitions.tournament.play import Tournament as TournamentSetup
from mexican_train.referee.competitions.tournament.play import TournamentOptions

__all__ = ["TournamentOptions", "TournamentSetup"]
