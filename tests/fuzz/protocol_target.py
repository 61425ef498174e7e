"""What must hold for any line given to the protocol's parser."""

from mexican_train.engine.rules import make_rules
from mexican_train.engine.view import View
from mexican_train.protocol.formatter import format_message
from mexican_train.protocol.listener import Listener
from mexican_train.protocol.messages import BestMove, NewGame, ProtocolError
from mexican_train.protocol.parser import parse_command, parse_reply, usual_answer

RULES = make_rules(2, changes={"set": 6, "hand": 4})

#: Awkward lines that the tests always try. Add whatever the fuzzer finds.
AWKWARD = [
    b"\xef\xbb\xbf",
    b"bestmove end id " + b"9" * 5000,
    b"bestmove id id id",
    b"option name type type type",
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


def reading(read, *arguments):
    """A message or an error, in a form that can be compared."""
    try:
        message = read(*arguments)
    except ProtocolError as error:
        return str(error)
    if isinstance(message, View):
        _, (*table, _events, further), asked = message.__reduce__()
        return table, further, asked, message.ends, message.unseen
    return message, repr(message)


def check_short_cuts(line, rules, listener):
    assert reading(listener.hear, line) == reading(parse_command, line, rules.players, rules)


def check_line(line):
    """A line is refused with a ProtocolError, or means what its one formatted line means."""
    for each in (line, line + b"\n"):
        check_short_cuts(each, RULES, listening_under(RULES))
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
