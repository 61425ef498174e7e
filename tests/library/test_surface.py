"""The library's public names, which never change, and what importing it costs."""

import ast
import doctest
import inspect
import re
import subprocess
import sys
from importlib import import_module

import pytest

import mexican_train
from tests.support import ROOT

SIGNATURES = {
    "aec_env": "rules=None, *, render_mode=None",
    "builtin": "name",
    "decode": "view, action",
    "encode": "view, legal",
    "gym_env": "opponents=None, rules='classic', *, seat=0, render_mode=None",
    "info": "text",
    "make_rules": "players, preset='classic', changes=None",
    "play": "bots, rules='classic', *, seed=None, log=None",
    "read_choices": "path",
    "serve": "bot, *, name=None, options=()",
    "vector_env": "count, opponents=None, rules='classic', *, seat=0, autoreset_mode='NextStep'",
    "State": "rules, *, seed=None",
}
MEMBERS = {
    "Choice": "game id legal move player ranks round to_json totals view",
    "Clock": "increment limit",
    "Event": "kind move seat tile",
    "GameResult": "ranks rounds rules seed totals",
    "Move": "far is_double is_end is_play near parse pips tile train",
    "Option": "choices default max min name read type",
    "RoundResult": "end engine number scores totals winners",
    "Rules": "after_double announce as_dict blank blank_half double_order draws empty_yard engine "
    "first_engine hand hunt may_pass mexican open_double opening opening_draw opening_end "
    "out_bonus out_on_double own_first players round_order rounds set tiebreak unmark",
    "State": "copy is_over legal_moves next_round play play_out sample scores to_move totals "
    "view yard_tiles",
    "Tile": "high is_double low parse pips",
    "View": "clock counts doubles ends engine events hand markers owed phase players random round "
    "rules seat seed starter totals trains unseen yard",
}
OTHERS = {"END", "MEXICAN", "PASS", "Bot", "IllegalMove"}


def python(code):
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_names():
    assert set(mexican_train.__all__) == {*SIGNATURES, *MEMBERS, *OTHERS} == set(dir(mexican_train))
    with pytest.raises(AttributeError, match="no attribute 'Round'"):
        _ = mexican_train.Round


def test_type_checkers_see_the_same_objects():
    tree = ast.parse((ROOT / "src/mexican_train/__init__.py").read_text("utf-8"))
    [branch] = [node for node in tree.body if isinstance(node, ast.If)]
    typed = {
        alias.name: getattr(import_module(node.module), alias.name)
        for node in branch.body
        for alias in node.names
    }
    assert typed == {name: getattr(mexican_train, name) for name in mexican_train.__all__}


@pytest.mark.parametrize("name", SIGNATURES)
def test_the_arguments(name):
    parameters = inspect.signature(getattr(mexican_train, name)).parameters.values()
    bare = inspect.Signature([each.replace(annotation=each.empty) for each in parameters])
    assert str(bare) == f"({SIGNATURES[name]})"


def test_the_members():
    [choice, *_] = mexican_train.read_choices(ROOT / "tests/referee/kit/samples/hub.mtlog")
    view = choice.view
    examples = [choice, view, view.rules, view.hand[0], view.events[0], choice.move, choice.round]
    examples += [mexican_train.Clock(1), mexican_train.Option("A", "check", "true")]
    examples += [mexican_train.State(view.rules), mexican_train.play(["greedy"] * 2, view.rules)]
    public = {
        type(each).__name__: " ".join(
            name for name in dir(each) if name[0] != "_" and not hasattr((), name)
        )
        for each in examples
    }
    assert public == MEMBERS


def test_the_manual_has_every_name():
    manual = (ROOT / "docs/library.md").read_text("utf-8")
    members = " ".join(MEMBERS[name] for name in ("Choice", "Move", "State", "View"))
    for name in [*mexican_train.__all__, *members.split()]:
        assert re.search(rf"[`.]{name}\b", manual), name


def test_importing_the_package_loads_nothing_else():
    code = "import mexican_train, sys; print([m for m in sys.modules if 'mexican' in m])"
    assert python(code) == "['mexican_train']\n"


def test_the_library_needs_no_posix_module_and_no_extra():
    code = """
import sys
sys.modules.update(dict.fromkeys(
    "fcntl select termios resource pwd grp pty numpy gymnasium pettingzoo click".split()))
from mexican_train import *
print(len(play(["planner", "greedy"]).rounds))
try:
    aec_env()
except ImportError as error:
    print(error)
"""
    assert python(code) == (
        "13\naec_env needs numpy, from the extra mt-referee[pettingzoo]; "
        "run: pip install pettingzoo\n"
    )


@pytest.mark.parametrize("module", ["simple", "planner"])
def test_the_built_ins_import_only_public_names_from_the_engine(module):
    text = (ROOT / f"bots/{module}.py").read_text("utf-8")
    imported = re.findall(r"^from mexican_train\.(?!bots)\S+ import (.*)", text, re.MULTILINE)
    assert set(", ".join(imported).split(", ")) <= set(mexican_train.__all__)


@pytest.mark.parametrize("module", ["simple", "planner", "chains", "arguments"])
def test_the_built_ins_read_only_the_public_part_of_a_view(module):
    nodes = list(ast.walk(ast.parse((ROOT / f"bots/{module}.py").read_text("utf-8"))))
    private = set(re.findall(r"\b_[a-z]\w*", (ROOT / "engine/view.pxd").read_text("utf-8")))
    assert "_journal" in private
    assert not private & {node.attr for node in nodes if isinstance(node, ast.Attribute)}


@pytest.mark.parametrize("module", ["", "._games", "._state"])
def test_the_docstrings_examples(module):
    result = doctest.testmod(import_module(f"mexican_train{module}"), verbose=False)
    assert result.attempted
    assert not result.failed
