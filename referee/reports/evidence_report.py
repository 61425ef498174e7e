"""What `replay` prints about excerpts, versions of one game, pasted positions and unknown tiles."""

from collections.abc import Sequence

from mexican_train.referee.common.plural import counted
from mexican_train.referee.transcripts.excerpt import Excerpt
from mexican_train.referee.transcripts.versions import Part, Versions
from mexican_train.referee.typed.game import TypedGame

_PARTS = {
    Part.PLAY: "what happened in the game",
    Part.NAMES: "who played",
    Part.SETTINGS: "the clock, the fault policy or an option",
    Part.TIMES: "the times",
    Part.OUTPUT: "what the bots wrote",
    Part.OTHER: "other notes",
}


def excerpt_lines(excerpt: Excerpt) -> list[str]:
    found = excerpt.quotation
    assert found is not None
    if found.wrong is None:
        gaps = f", leaving out {counted(found.left_out, 'line')} of those" if found.left_out else ""
        place = f"lines {found.first} to {found.last}{gaps}"
        return [f"{excerpt.path}: an excerpt that matches {found.of}, {place}"]
    lines = [f"{excerpt.path}: an excerpt that does not match {found.of}"]
    lines.append("  {} line {} | {}".format(excerpt.path, *found.wrong))
    if found.nearest is None:
        return [*lines, f"  {found.of} has nothing like it at that point."]
    return [*lines, "  {} line {} | {}".format(found.of, *found.nearest)]


def versions_lines(versions: Versions) -> list[str]:
    both = " and ".join(versions.paths)
    if not versions.differences:
        return [f"{both} record the same game, and agree as far as both go."]
    if versions.conflict:
        lines = [f"{both} record the same game and differ, so at most one of them is true."]
    else:
        lines = [f"{both} have the same deals but other times, as two playings would."]
    for part, sides in versions.differences:
        lines.append(f"The first difference in {_PARTS[part]}:")
        for path, side in zip(versions.paths, sides, strict=True):
            lines.append(
                f"  {path} line {side[0]} | {side[1]}" if side else f"  {path} has no more"
            )
    settled = "The organiser's signature (--signer) or the published seal (--seal) shows which is."
    if versions.vouched is not None:
        settled = f"{versions.vouched} is the one that the signer or the seal you gave vouches for."
    return [*lines, settled] if versions.conflict else lines


def left_out_lines(numbers: Sequence[int]) -> list[str]:
    if not numbers:
        return []
    listed = ", ".join(map(str, numbers[:8])) + (", ..." if numbers[8:] else "")
    return [f"Not part of the game, and not checked: line{'s' * (len(numbers) > 1)} {listed}."]


def leader_lines(game: TypedGame) -> list[str]:
    """Who is ahead in a game whose winner is not established."""
    match = game.match
    if not match.game.is_over or game.has_hole:
        return []
    best = [seat for seat, rank in enumerate(match.ranks()) if rank == 1]
    names = " and ".join([match.header.names[seat] for seat in best])
    lead = (
        f"{names} lead{'s' * (len(best) == 1)} with {counted(match.game.totals[best[0]], 'point')}"
    )
    return ["", lead + (", on the table's word" if game.unchecked else " in the rounds typed")]


def gap_lines(game: TypedGame) -> list[str]:
    """The scores that are known, and what the unknown tiles leave unjudged."""
    names = game.match.header.names
    lines = []
    for result in game.match.game.results:
        scores = zip(names, game.known(result.scores, result.number), strict=True)
        listed = ", ".join([f"{name} {'unknown' if it is None else it}" for name, it in scores])
        lines.append(f"Round {result.number} scores: {listed}.")
    for number, seat, tiles in game.gaps:
        lines.append(f"Round {number}: {counted(tiles, 'tile')} of {names[seat]}'s stayed unknown.")
    who = " or ".join(dict.fromkeys([names[gap.seat] for gap in game.gaps]))
    doubt = f"Not judged: whether {who} could have played instead of drawing or passing"
    return [*lines, f"{doubt}, what those tiles score, and so who won."]
