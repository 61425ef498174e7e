"""Copies of tests/naive/referee.py that each have one mistake."""

import ast
from collections import Counter
from contextlib import contextmanager

from tests.support import ROOT

SOURCE = (ROOT / "tests/naive/referee.py").read_text("utf-8")

_OPERATORS = {
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.Eq],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
    ast.Is: [ast.IsNot],
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Add],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
}
_NAMES = {"min": "max", "max": "min", "any": "all", "all": "any", "sum": "max"}
_STATEMENTS = ast.Expr, ast.Assign, ast.AugAssign, ast.Return, ast.Break, ast.Continue

#: Misreadings of the rules that no slip of one word gives: a function, its text and the wrong text.
MISREADINGS = {
    "the tile next to the engine is not counted towards rule 17": (
        "all_on_table",
        "for _, tile in self.laid",
        "for t in self.trains.values() for tile in t[1:]",
    ),
    "a double is counted twice towards rule 17": (
        "all_on_table",
        "len([tile for tile in table if number in tile]) ==",
        "sum(tile.count(number) for tile in table) >=",
    ),
    "rule 17 counts the Mexican train out": (
        "all_on_table",
        "for _, tile in self.laid",
        "for train, tile in self.laid if train != 'm'",
    ),
    "rule 17 is not checked again after a later tile": (
        "doubles",
        "not self.all_on_table(tile[0])",
        "sum(tile[0] in t for _, t in self.laid[: self.laid.index((train, tile)) + 1]) <= "
        "self.rules['set']",
    ),
    "a double that no hand can cover is not open": (
        "doubles",
        "not self.all_on_table(tile[0])",
        "any(tile[0] in t for h in self.hands for t in h)",
    ),
    "a stall needs every end in full on the table, and the engine is not counted": (
        "stalled",
        "for seat in self.seats:",
        "if any(sum(self.end_of(each) in t for _, t in self.laid) <= self.rules['set'] for each "
        "in trains) and self.rules['own_first'] == 'no':\n        return False\n    for seat in "
        "self.seats:",
    ),
    "a lap of passes is a stall": (
        "stalled",
        "trains = list(self.trains)",
        "trains = list(self.trains)\n    if [laid for _, laid in self.turns[-len(self.seats):]] "
        "== [False] * len(self.seats):\n        return True",
    ),
    "a stall looks only at eligible trains": ("stalled", "else trains", "else self.eligible(seat)"),
    "a guest's tile takes a marker off": (
        "lay",
        "self.just_drew = False",
        "self.just_drew = False\n    if train != seat and train in self.markers:\n        "
        "self.markers.remove(train)",
    ),
    "covering a double leaves one's marker on": (
        "lay",
        "train == seat or",
        "train == seat and (not any(map(is_double, self.trains[seat][-2:-1]))) or",
    ),
    "a train that is not started takes no marker": (
        "give_up",
        "seat not in self.markers",
        "seat not in self.markers and self.trains[seat]",
    ),
    "a pass with an empty yard takes no marker": (
        "give_up",
        "seat not in self.markers",
        "seat not in self.markers and (self.yard or self.just_drew)",
    ),
    "a marked train that is not started is not eligible": (
        "eligible",
        "train in self.markers",
        "(train in self.markers and self.trains[train])",
    ),
    "a double binds only those who may play on its train": (
        "turn_moves",
        "self.doubles()[:1]",
        "[t for t in self.doubles() if t in self.eligible(seat)][:1]",
    ),
    "doubles are covered in the order of the trains": (
        "turn_moves",
        "self.doubles()[:1]",
        "sorted(self.doubles(), key=str)[:1]",
    ),
    "open doubles bind in the opening lap": (
        "chain_moves",
        "self.moves(seat, [seat])",
        "self.moves(seat, self.doubles()[:1] or [seat])",
    ),
    "going out cuts the opening lap short": (
        "play_from",
        "seat == self.starter",
        "seat == self.starter or self.anyone_out()",
    ),
    "the opening lap ends at seat 0": ("play_from", "seat == self.starter", "seat == 0"),
    "a lone 0-0 wins a share of a round that another seat went out of": (
        "finish",
        "end == 'out'",
        "end == 'out' and self.rules['out_bonus']",
    ),
    "only the first of the lowest wins a stalled round": (
        "finish",
        "if scores[seat] == min(scores)]",
        "if scores[seat] == min(scores)][:1]",
    ),
    "only the first to go out in the opening lap wins": (
        "finish",
        "if not self.hands[seat]]",
        "if not self.hands[seat]][:1]",
    ),
    "seat 0 begins every hunt": ("find_starter", "self.lap_from(self.first)", "self.seats"),
}


def _changed(node, **fields):
    return type(node)(**dict(ast.iter_fields(node)) | fields)


def _changes(node, is_condition):
    """What a slip could turn this node into."""
    if is_condition and not isinstance(node, ast.Constant):
        yield from map(ast.Constant, [True, False])
    match node:
        case ast.Expr(ast.Constant()):
            pass
        case ast.Compare(ops=[op]):
            yield from (_changed(node, ops=[other()]) for other in _OPERATORS[type(op)])
        case ast.BinOp(op=op) | ast.BoolOp(op=op):
            yield from (_changed(node, op=other()) for other in _OPERATORS.get(type(op), []))
            parts = node.values if isinstance(node, ast.BoolOp) else [node.left, node.right]
            for part in parts:
                rest = [each for each in parts if each is not part]
                yield rest[0] if len(rest) == 1 else ast.BoolOp(op, rest)
        case ast.UnaryOp(operand=operand):
            yield operand
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(value)):
            yield from map(ast.Constant, [value - 1, value + 1])
        case ast.Name(name) if name in _NAMES:
            yield _changed(node, id=_NAMES[name])
        case ast.List(parts, ast.Load()) | ast.Tuple(parts, ast.Load()):
            for part in parts:
                yield _changed(node, elts=[each for each in parts if each is not part])
        case ast.Subscript(whole, ast.Slice()):
            yield whole
        case _ if isinstance(node, _STATEMENTS):
            yield ast.Pass()


def _places(parent):
    """Each node under this one, with a function that puts another in its place."""
    for field, value in ast.iter_fields(parent):
        for index, node in enumerate(value if isinstance(value, list) else [value]):
            if isinstance(node, ast.AST):

                def put(new, field=field, value=value, index=index):
                    if isinstance(value, list):
                        value[index] = new
                    else:
                        setattr(parent, field, new)

                yield node, put, field in ("test", "ifs")
                yield from _places(node)


def _functions(source):
    tops = ast.parse(source).body
    nodes = [*tops, *[node for top in tops if isinstance(top, ast.ClassDef) for node in top.body]]
    return {node.name: node for node in nodes if isinstance(node, ast.FunctionDef)}


def mutants():
    """The name of each mutant, and the source of its one changed function."""
    seen, functions = Counter(), _functions(SOURCE)
    for label, (name, old, new) in MISREADINGS.items():
        text = ast.unparse(functions[name])
        assert text.count(old) == 1, label
        yield label, text.replace(old, new)
    for name, function in functions.items():
        texts = {ast.unparse(function)}
        for node, put, is_condition in list(_places(function)):
            for new in _changes(node, is_condition):
                put(new)
                text = ast.unparse(function)
                put(node)
                if text not in texts:
                    texts.add(text)
                    label = f"{name}: {ast.unparse(node)} -> {ast.unparse(new)}"
                    seen[label] += 1
                    yield label + f" #{seen[label]}" * (seen[label] > 1), text


class Naive(dict):
    """The names of tests/naive/referee.py, whose loops stop if a mutant makes them endless."""

    def __init__(self):
        self._laps = 0
        self["count_lap"] = self._count_lap
        self._run(SOURCE, self)

    def _count_lap(self):
        self._laps += 1
        assert self._laps < 1000

    def _run(self, source, names):
        tree = ast.parse(source)
        for node in ast.walk(tree):
            if isinstance(node, ast.While):
                node.body[:0] = ast.parse("count_lap()").body
        exec(compile(tree, "mutant", "exec"), self, names)

    @contextmanager
    def _with(self, source):
        made = {}
        self._run(source, made)
        [(name, function)] = made.items()
        kept = dict(self)
        if name in self:
            self[name] = function
        else:
            self["NaiveRound"] = type("Mutant", (self["NaiveRound"],), made)
        try:
            yield
        finally:
            self.update(kept)

    def first_failure(self, source, vectors, failure=Exception):
        """The index of the first vector that fails with this function in place, or None."""
        with self._with(source):
            for index, vector in enumerate(vectors):
                self._laps = 0
                try:
                    vector.check(self)
                except failure:
                    return index
        return None
