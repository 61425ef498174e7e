"""Every command's --help."""

import re
import shlex
from pathlib import Path

import click
import pytest

from mexican_train.referee.cli.help import COMMON
from mexican_train.referee.cli.main import COMMANDS, find_command
from tests.contest.commands import call_json

DOCS = Path(__file__).parents[2] / "docs"
PATHS = [*COMMANDS, *(f"contest {name}" for name in find_command("contest").commands)]


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def resolve(words):
    command, rest = find_command(words[0]), words[1:]
    if isinstance(command, click.Group) and rest:
        return command.commands[rest[0]], rest[1:]
    return command, rest


def help_of(path):
    command, _ = resolve(path.split())
    parent = click.Context(click.Group(), info_name="mt-referee", terminal_width=78)
    return command.get_help(click.Context(command, parent, path))


def flags_of(path, hidden):
    options = [it for it in resolve(path.split())[0].params if isinstance(it, click.Option)]
    return {max(it.opts, key=len) for it in options if it.hidden == hidden}


def listed(text):
    return re.findall(r"^  (?:-\w, )?(--[\w-]+)", text, re.MULTILINE)


@pytest.mark.parametrize("path", PATHS)
def test_help_begins_with_examples_that_parse(path):
    Path("cup.toml").write_text('bots = ["greedy", "random"]')
    text = help_of(path)
    assert text.splitlines()[2] == "Examples:"
    examples = re.findall(r"^  mt-referee ([^>\n]*)", text, re.MULTILINE)
    assert 2 <= len(examples) <= 3
    assert examples[0].startswith(path)
    for example in examples:
        command, arguments = resolve(shlex.split(example))
        command.make_context(command.name, arguments)


@pytest.mark.parametrize("path", PATHS)
def test_help_fits_a_terminal_and_names_a_page_that_exists(path):
    text = help_of(path)
    assert [line for line in text.splitlines() if len(line) > 80] == []
    assert all((DOCS / page).is_file() for page in re.findall(r"docs/([\w-]+\.md)", text))


@pytest.mark.parametrize("path", [path for path in PATHS if path != "contest"])
def test_every_visible_option_is_in_one_short_group(path):
    blocks = [block for block in help_of(path).split("\n\n") if listed(block)]
    flags = [flag for block in blocks for flag in listed(block)]
    assert sorted(flags) == sorted({*flags_of(path, hidden=False), "--help"})
    assert blocks[0].startswith((COMMON, "Options"))
    assert max(len(listed(block)) for block in blocks) <= 9
    command, _ = resolve(path.split())
    assert all(it.help for it in command.params if isinstance(it, click.Option))


def test_contest_lists_each_of_its_commands():
    names = re.findall(r"^  ([a-z]+)  ", help_of("contest"), re.MULTILINE)
    assert sorted(names) == sorted(find_command("contest").commands)


@pytest.mark.parametrize("path", ["contest check", "contest commit"])
def test_one_command_line_serves_a_contest_and_its_tournament(path):
    def accepted(path):
        return flags_of(path, hidden=True) | flags_of(path, hidden=False)

    assert accepted("tournament") <= accepted(path)


#: A value other than the default for each flag that `contest check` hides.
IGNORED = {
    "--pin": [],
    "--retire": ["greedy"],
    "--new-versions": [],
    "--skip-broken": [],
    "--beacon": ["Tomorrow's lottery draw"],
    "--beacon-value": ["1 2 3"],
    "--seed": ["other"],
    "--seed-file": ["seed.txt"],
    "--scheduler": ["no address"],
    "--html": ["site/index.html"],
    "--title": ["The cup"],
    "--pages": ["1"],
    "--choices": ["1"],
    "--csv": ["cup.csv"],
    "--roster": ["roster.csv"],
    "--gradebook": ["grades.csv"],
}


@pytest.mark.slow
@pytest.mark.parametrize("unused_seed", ["--seed", "--seed-file"])
def test_hidden_flags_do_not_change_a_check(unused_seed):
    assert flags_of("contest check", hidden=True) == set(IGNORED)
    Path("seed.txt").write_text("another")
    Path("roster.csv").write_text("Name\nAnn\n")
    Path("dies.py").write_text("raise SystemExit(1)")

    def check(*more):
        line = "greedy random dies.py --rule rounds=1 --movetime 60000 --no-sandbox --db t.db"
        found = call_json("contest", "check", *line.split(), *more, status=1)
        del found["estimate"]["seconds"], found["estimate"]["longest_seconds"]  # They are sampled.
        return found, sorted(Path().iterdir())

    plain = check()
    assert [entry["passed"] for entry in plain[0]["entries"]] == [True, True, False]
    flags = [flag for flag in IGNORED if flag != unused_seed]
    assert check(*[word for flag in flags for word in (flag, *IGNORED[flag])]) == plain


@pytest.mark.slow
def test_the_flags_for_play_do_not_change_a_commitment():
    line = ["contest", "commit", "greedy", "random", "--seed", "s", "--no-sandbox", "--db", "t.db"]
    first = call_json(*line)
    more = [
        "--jobs",
        "3",
        "--pin",
        "--retire",
        "greedy",
        "--new-versions",
        "--max-bots",
        "2",
        "--html",
        "t.html",
        "--csv",
        "t.csv",
        "--title",
        "Cup",
        "--pages",
        "1",
    ]
    assert call_json(*line, *more) == first
    assert "--beacon-value" in flags_of("contest commit", hidden=False)  # It is refused.
    assert call_json(*line[:-1], "new.db", *more)["db"] == "new.db"
    assert not Path("t.html").exists()
