"""What must hold for any line given to the protocol's parser."""

from io import BytesIO

from mexican_train.engine.board import last_round
from mexican_train.engine.rules import make_rules
from mexican_train.engine.view import View
from mexican_train.protocol.formatter import format_message
from mexican_train.protocol.listener import Listener
from mexican_train.protocol.messages import BestMove, Go, NewGame, ProtocolError
from mexican_train.protocol.parser import parse_command, parse_reply, usual_answer
from mexican_train.protocol.scanner import Scanner

RULES = make_rules(2, changes={"set": 6, "hand": 4})
POSITION = (
    b"position seat 0 round 1 engine 6 hand 6-0,2-2,2-0 counts 3,5 yard 18 ends 1,6,6 markers 1 "
    b"doubles - trains 6-1/-/- totals 0,0 phase normal starter 0 owed -"
)
GO = b"go id 2 movetime 1000 legal 6-0@1 6-0@m"

#: Awkward lines that the tests always try. Add whatever the fuzzer finds.
AWKWARD = [
    b"\xef\xbb\xbf",
    b"bestmove end id " + b"9" * 5000,
    b"bestmove id id id",
    b"option name type type type",
    b"option name a type string default",
    b"setoption name value value",
    b"option name a type spin min - max " + b"9" * 5000,
    b"id \x1c \x85",
    b"go legal legal",
    b"go id 1 time 1 legal end",
    b"go id 1 movetime 1 legal 1-1@16",
    b"go id " + b"9" * 19 + b" movetime 1 legal end",
    b"go id 1 movetime 1 legal end\nend",
    b"drew 16",
    b"played 0 end",
    b"hand 1-1,",
    b"fault \xff id 1 reason \xff",
    b"rules set \xc2\xb2",
]


def listening_under(rules):
    listener = Listener()
    listener.hear(format_message(NewGame(0, rules.players, rules.rounds, 1, "c")))
    listener.hear(format_message(rules))
    return listener


def contents(view):
    """All that a view holds, in a form that can be compared."""
    _, parts, asked = view.__reduce__()
    past = last_round(view)
    return parts, asked[:4], view.ends, view.unseen, past and past.__reduce__()[1][:3]


def outcomes(listener, hear, lines):
    """The errors that some lines give, and each question with its view."""
    for line in lines:
        try:
            if isinstance(view := hear(line), View):
                yield listener.question, listener.legal, contents(view)
        except ProtocolError as error:
            yield str(error)


def check_short_cuts(text, rules):
    def hear_plainly(line):
        return isinstance(message := plain.hear(line), Go) and plain.view_for(message)

    plain, quick, scanner = listening_under(rules), listening_under(rules), Scanner()
    scanner.start(text)
    lines = BytesIO(text).readlines()
    expected = list(outcomes(plain, hear_plainly, lines))
    assert list(outcomes(quick, quick.hear_next, [scanner] * len(lines))) == expected
    assert not scanner.has_line()


def check_line(line):
    """A line is refused with a ProtocolError, or means what its one formatted line means."""
    check_short_cuts(b"\n".join([POSITION, line, GO, POSITION, GO, line]), RULES)
    for question in (0, 1, 40):
        if (move := usual_answer(line, question)) is not None:
            assert parse_reply(line) == BestMove(move, question)
    for parse in (parse_reply, lambda text: parse_command(text, 2, RULES)):
        try:
            message = parse(line)
        except ProtocolError:
            continue
        if message is None:
            continue
        formatted = format_message(message)
        assert formatted.count(b"\n") == 1
        assert formatted.endswith(b"\n")
        again = parse(formatted)
        assert type(again) is type(message)
        if parse is parse_reply:
            assert formatted[:-1].decode().isprintable()
        if isinstance(message, View):
            assert (again.hand, again.trains) == (message.hand, message.trains)
            assert len(message.unseen) == message.yard + sum(message.counts) - len(message.hand)
