"""A game's result as the JSON of `play`, `resume` and `replay`."""

from typing import Any

from mexican_train.protocol.match import Match


def summarise(match: Match, transcript: str | None) -> dict[str, Any]:
    """`rank` and `digest` are None for a game that did not reach its end."""
    header, game = match.header, match.game
    ranks = match.ranks() if game.is_over else [None] * len(header.players)
    return {
        "seed": header.seed,
        "rules": header.rules.as_dict(),
        "transcript": transcript,
        "players": [
            {
                "seat": seat,
                "name": player.name,
                "total": game.totals[seat],
                "rank": ranks[seat],
                "faults": match.faults_of(seat),
                "forfeited": seat in match.forfeits,
            }
            for seat, player in enumerate(header.players)
        ],
        "rounds": [
            {
                "engine": result.engine,
                "end": result.end,
                "winners": list(result.winners),
                "scores": list(result.scores),
            }
            for result in game.results
        ],
        "faults": [fault.as_dict() for fault in match.faults],
        "aborted": match.aborted,
        "commit": game.commit,
        "digest": match.digest,
        "seal": match.seal,
    }
