"""Transcripts to make pages of."""

import json
import re
from functools import cache
from random import Random

from mexican_train.engine.rules import make_rules
from mexican_train.protocol.match import Match
from mexican_train.protocol.transcript import Header, Player, note_line
from mexican_train.referee.transcripts.moments import moments_of
from mexican_train.referee.transcripts.replay import Replay
from mexican_train.referee.viewer import render
from mexican_train.referee.workbench.coach import Mark
from tests.engine.tables import choose_rules

#: Markup, the end of a script, a template, quotes, and a character that reverses the text.
HOSTILE = (
    "</script><script>window.hacked=1</script><img src=x onerror='window.hacked=1'>"
    '<!--{{7*7}}"&amp;\\u202e'
)


@cache
def transcript(players=4, preset="hub", seed="page", names=(), info="", faulty=None, **rules):
    """A game in which every seat varies its choices, and ends some chains early.

    Every answer comes with `info` and the question's id. The seat `faulty` errs at every fifth,
    and the seats in `absent` never start.
    """
    on_fault = rules.pop("on_fault", "strikes")
    absent = rules.pop("absent", ())
    names = names or [f"bot{seat}" for seat in range(players)]
    header = Header(
        make_rules(players, preset, {"rounds": 2} | rules),
        seed,
        tuple(Player(name, "bot") for name in names),
        on_fault=on_fault,
    )
    match = Match(header)
    for seat in absent:
        match.unwritten.append(note_line("stderr", seat, "no such module"))
        match.record_fault(match.new_fault(seat, "exit")._replace(reason="did not start"))
    while not match.game.is_over and not match.aborted:
        match.deal()
        while not match.aborted and match.advance():
            if match.needs_fallback():
                match.play_fallback()
            else:
                _ask(match, info, faulty)
        if not match.aborted:
            match.score_round()
    if not match.aborted:
        match.finish()
    return match.take_sealed_text().decode()


def random_game(number, **overrides):
    """A game of at most two rounds under the rules that `number` picks.

    `overrides` are as for `transcript`. With another `players` or `set`, the hand is the usual one.
    """
    rules = choose_rules(Random(number))
    keys = rules.as_dict() | {"players": rules.players, "rounds": min(rules.rounds, 2)}
    if overrides.keys() & {"players", "set"}:
        keys = {key: value for key, value in keys.items() if key not in ("hand", "first_engine")}
    return transcript(**{"preset": "classic", "seed": f"rules{number}"} | keys | overrides)


def _ask(match, info, faulty):
    seat = match.game.round.to_move
    question = match.game.answered[seat] + 1
    now = 2000 * sum(match.game.answered)
    match.note_question(seat, now, now + 1500, 1500)
    if info:
        match.unwritten.append(note_line("info", seat, f"{info} {seat}/{question}"))
    if seat == faulty and question % 5 == 0:
        fault = match.new_fault(seat, "illegal")
        evidence = {"got": info, "stderr": (info,), "hint": "Look again."}
        match.record_fault(fault._replace(reason=f"erred {info}", **evidence))
    else:
        legal = match.game.round.legal_moves()
        match.answer(legal[question % len(legal)], question % 2 == 0)


@cache
def marks_of(text, count=68):
    """Marks spread over a game, with made-up costs that all differ and are in no order."""
    plays = [
        moment
        for moment in moments_of(text)
        if moment.events and moment.events[0].move and moment.round.is_choice()
        if not moment.is_fallback
    ]
    marks = []
    for index, moment in enumerate(plays[:: max(1, len(plays) // count)][:count]):
        round, played = moment.round, moment.events[0].move
        better = [move for move in round.legal_moves() if move != played][-1]
        cost = 3 + index * 37 % 101 / 2
        marks.append(
            Mark(round.round, round.turn, round.to_move, moment.place, played, better, cost, 1.5)
        )
    return marks


#: The third round of a game at a real table.
TYPED = """\
players Ann Bo
rules set=6
round 3
hand Ann 4-1 1-1 1-2
hand Bo 6-6 5-3 6-0
Ann plays 4-1
Bo draws 2-0
Ann plays 1-1, 1-2
"""


def data_of(html):
    return json.loads(re.search('<script id="game"[^>]*>(.*?)</script>', html, re.S)[1])


def steps_of(html):
    """The page's steps as (round, turn, seat, kind, what, facts)."""
    return [
        (round["number"], *[*step, {}][:5])
        for round in data_of(html)["rounds"]
        for step in round["steps"]
    ]


def render_page(replay, marks=()):
    return render.page_of(Replay(replay.text).run(), marks)
