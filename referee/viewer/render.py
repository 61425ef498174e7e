"""Writes the page: one HTML file with its data, style and script inside."""

import re
from base64 import b64encode
from collections.abc import Iterable
from functools import cache
from hashlib import sha256
from importlib.resources import files
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from mexican_train.engine.advice import asides, house_rules, rule_sheet
from mexican_train.protocol.text import printable
from mexican_train.protocol.transcript import FROM_TAG
from mexican_train.referee import VERSION
from mexican_train.referee.common.findings import Claim
from mexican_train.referee.common.local_paths import hide_folders
from mexican_train.referee.replay.verdict import Verdict, findings_of
from mexican_train.referee.reports.timing import clocks_in_words
from mexican_train.referee.signing.games import SIGNER_TAG
from mexican_train.referee.transcripts.replay import Replay
from mexican_train.referee.transcripts.status import Status
from mexican_train.referee.typed.game import TypedGame
from mexican_train.referee.viewer.page_file import PAGE_START, Site
from mexican_train.referee.viewer.story import Chapter, Step, tell
from mexican_train.referee.workbench.coach import GRADES, Mark

_COMMENT = re.compile(r"//.*|/\*((?!\*/).)*\*/")
#: One may name another seat's move, and the other is a hash of the seed.
_SECRET_TAGS = (FROM_TAG, "signature")
_STYLES = ("theme.css", "page.css", "board.css", "card.css")
_SCRIPTS = (
    "dom.js",
    "game.js",
    "links.js",
    "scene.js",
    "tiles.js",
    "track.js",
    "overview.js",
    "motion.js",
    "board.js",
    "words.js",
    "panel.js",
    "lists.js",
    "timeline.js",
    "chart.js",
    "main.js",
)


class _Banner(NamedTuple):
    """What the page says of its file. `evidence` may name tiles that a seat never saw."""

    title: str
    text: str
    evidence: tuple[str, ...] = ()


def page_of(
    judged: Replay | TypedGame,
    marks: Iterable[Mark] = (),
    *,
    number: int | None = None,
    site: Site | None = None,
    verdict: Verdict | None = None,
    public: bool = False,
    seat: int | None = None,
) -> str:
    """The page of a typed game, or of a replay that has been run. `verdict` adds `--signer`.

    A page within a `site` has the game's `number`.
    Raises ValueError for a mark on a move that the game does not have.

    A `public` page leaves out the folders of any path that a bot wrote. The page of a `seat` holds
    nothing that was hidden from it.
    """
    match, header = judged.match, judged.match.header
    chapters = tell(judged, seat, marks)
    if public:
        for step in [step for chapter in chapters for step in chapter.steps]:
            hide_folders(step.facts)
    banner = _banner(judged)
    findings = findings_of(judged) if verdict is None else verdict.findings
    if verdict is not None and verdict.signer_problem is not None:
        problem = verdict.signer_problem
        banner = _Banner("This game does not verify", f"{problem[0].upper()}{problem[1:]}.")
    names = header.names
    ranks = match.ranks() if match.game.is_over and judged.status != Status.FAILED else ()
    if isinstance(judged, TypedGame) and not judged.has_winner:
        ranks = ()
    winners = [at for at, rank in enumerate(ranks) if rank == 1 and at not in match.forfeits]
    game = {
        "names": names,
        "isTyped": isinstance(judged, TypedGame),
        "seat": seat,
        "roundsDue": header.rules.rounds,
        "engineIsDealt": header.rules.engine != "aside",
        "asides": asides(header.rules),
        "ending": f"{banner.title}. Nothing more can be shown.",
        "ranks": ranks,
        "winners": winners,
        "forfeits": match.forfeits if ranks else [],
        "results": [{"number": each.number, "totals": each.totals} for each in match.game.results],
        "rounds": [_round_data(chapter) for chapter in chapters],
    }
    return PAGE_START + _template().render(
        game=game,
        names=names,
        status=(verdict or judged).status,
        findings=findings,
        names_are_proved=any(each.proved and each.claim == Claim.NAMES for each in findings),
        banner=banner,
        rules=header.rules.as_dict(),
        house_rules=house_rules(header.rules),
        rule_sheet=rule_sheet(header.rules),
        grades=GRADES,
        results=match.game.results,
        ranks=ranks,
        winners=winners,
        number=number,
        site=site,
        forfeits=match.forfeits if ranks or seat is None else [],
        details=_details(judged) if isinstance(judged, Replay) else (),
    )


def _banner(judged: Replay | TypedGame) -> _Banner:
    is_typed = isinstance(judged, TypedGame)
    subject = "This typed game" if is_typed else "This transcript"
    if judged.status == Status.FAILED and (found := judged.discrepancy) is not None:
        text = "A line is wrong. The game is shown as the rules have it up to there."
        evidence = (f"Line {found.line} is wrong: {found.found}", f"Why: {found.cause}")
        return _Banner(f"{subject} does not verify", text, evidence)
    if isinstance(judged, TypedGame) and judged.doubts:
        doubts = " ".join([f"R{each[1:]}." for each in judged.doubts])
        is_legal = judged.status == Status.VERIFIED
        title = "Legal as typed, for some rounds" if is_legal else f"{subject} is {judged.status}"
        return _Banner(title, f"{doubts} The moves that are typed are legal.")
    if judged.status == Status.UNFINISHED:
        end = "in the middle of a round" if is_typed else "before its seal, so it does not verify"
        return _Banner(f"{subject} is unfinished", f"It stops {end}. Its moves are legal so far.")
    if judged.status == Status.ABORTED:
        text = "A fault stopped it, so it has no result. The transcript is intact."
        return _Banner("This game was aborted", text)
    if is_typed:
        return _Banner("Legal as typed", "Every move follows the rules. No seed proves the deals.")
    origin = ", continued from another game" if FROM_TAG in judged.match.header.tags else ""
    return _Banner(f"Verified{origin}", "The deals, moves, scores, digest and seal all check.")


def _round_data(chapter: Chapter) -> dict[str, Any]:
    return {
        "number": chapter.number,
        "engine": chapter.engine,
        "hands": chapter.hands,
        "yard": chapter.yard,
        "steps": [_step_data(step) for step in chapter.steps],
        "result": None if chapter.result is None else chapter.result._asdict(),
    }


def _step_data(step: Step) -> tuple[Any, ...]:
    return tuple(step) if step.facts else step[:-1]


def _details(replay: Replay) -> list[tuple[str, str, bool]]:
    """Facts about the game: a label, a value, and whether the seats are kept from knowing it."""
    header, match = replay.header, replay.match
    clock = clocks_in_words(header.clock, header.margin, header.players)
    is_intact = replay.status != Status.FAILED
    details = [
        *[
            (key, value, key in _SECRET_TAGS)
            for key, value in header.tags.items()
            if key != SIGNER_TAG
        ],
        ("clock", clock, False),
        ("on fault", header.on_fault, False),
        ("seed", header.seed, True),
        ("commit", match.game.commit, False),
        ("digest", match.digest if is_intact else None, False),
        ("seal", match.seal if is_intact else None, True),
    ]
    return [(printable(key), printable(value), secret) for key, value, secret in details if value]


@cache
def _template() -> Template:
    style, script = _bundle(_STYLES), _bundle(_SCRIPTS)
    policy = (
        f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; "
        "base-uri 'none'; form-action 'none'"
    )
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    fixed = {"style": style, "script": script, "policy": policy, "version": VERSION}
    return environment.get_template("page.html", globals=fixed)


def _bundle(names: Iterable[str]) -> str:
    """The files as one, less their indentation and their one-line comments."""
    lines = [line.strip() for name in names for line in _read(name).splitlines()]
    return "\n".join([line for line in lines if line and not _COMMENT.fullmatch(line)])


def _read(name: str) -> str:
    return (files(__package__) / "templates" / name).read_text("utf-8")


def _hash(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"
