"""The top-level help, and the hints for words and flags that are nearly ours."""

import re

import click
import pytest

from mexican_train.referee.cli import completion, hints
from mexican_train.referee.cli.main import COMMANDS, _group, find_command
from tests.support import ROOT, run, run_json


def flags_of(path):
    first, *rest = path.split()
    command = find_command(first)
    command = command.commands[rest[0]] if rest else command
    return {flag for param in command.params for flag in param.opts if not is_hidden(param)}


def is_hidden(param):
    return getattr(param, "hidden", False)


def advice_for(line):
    name, *words = line.split()
    context = click.Context(_group, info_name="mt-referee", help_option_names=["-h", "--help"])
    with pytest.raises(click.UsageError) as caught:
        hints.refuse_unknown_flags(click.Context(find_command(name), context, name), words)
    return re.findall(r"(?m)^(?:  |no such option \S+: )(.*)", caught.value.message)


def test_the_help_has_each_command_once_under_a_job_with_its_whole_summary():
    text = run("--help").stdout
    jobs = text[text.index("\nPlay:") : text.index("\nOptions:")]
    assert sorted(re.findall(r"(?m)^  (\S+)", jobs)) == sorted(COMMANDS)
    assert len(re.findall(r"(?m)^\w.*:$", jobs)) == 4
    for name in COMMANDS:
        command = find_command(name)
        sentence = " ".join((command.short_help or command.help).split()).partition(". ")[0]
        assert "".join(sentence.split()) in "".join(jobs.split())


@pytest.mark.parametrize(
    ("line", "wanted"),
    [
        ("verify g.mtlog --signer key", ["replay LOG", "contest verify DB"]),
        ("disqualify r.db ann", ["contest disqualify"]),
        ("help contest verify", ["contest verify --help"]),
        ("version", ["--version"]),
        ("sprt greedy random", ["compare NEW OLD"]),
        ("Standings", ["results DB"]),
        ("g.mtlog", ["replay g.mtlog", "view g.mtlog", "resume g.mtlog"]),
    ],
)
@pytest.mark.slow
def test_a_word_leads_to_its_command(line, wanted, tmp_path):
    (tmp_path / "g.mtlog").write_bytes((ROOT / "tests/cli/samples/house-rules.mtlog").read_bytes())
    error = run(*line.split(), status=2).stderr
    assert re.findall(r"(?m)^  mt-referee (.*)", error) == wanted


@pytest.mark.parametrize(("typo", "meant"), [("replya", "replay"), ("verfy", "contest verify")])
@pytest.mark.slow
def test_a_typo_leads_to_its_command(typo, meant):
    assert re.findall(r"`(.*?)`", run(typo, "x", status=2).stderr) == [meant]


@pytest.mark.slow
def test_a_bot_that_is_named_like_a_hint_plays(tmp_path):
    run("new-bot", "python", "verify")
    rules = ("--rule", "set=6", "--rule", "rounds=1", "--movetime", 60_000, "--no-log")
    assert not run_json("verify", "greedy", *rules)["faults"]
    error = run("verify", "gredy", status=2).stderr
    assert "greedy?" in error
    assert "contest verify" in error


@pytest.mark.parametrize(
    ("line", "wanted"),
    [
        ("tournament a b --concurrency 4", ["--jobs"]),
        ("compare a b -concurrency 4", ["--jobs"]),
        ("compare -each tc=10+0.1 st=1 option.Hash=1", ["--time", "--movetime", "--option"]),
        ("compare a b -rounds 10", ["--games", "--rule"]),
        ("compare a b --rounds 10", ["--rule", "--games"]),
        ("compare a b -games 2", ["--games"]),
        ("compare a b -pgnout file=x", ["--db"]),
        ("play a b -pgnout x -srand 1", ["--log", "--seed"]),
        ("play a b --rounds 2", ["--rule"]),
        ("play a b --seed -srand --wtach", ["--watch"]),
        ("view g.mtlog -overwrite", ["--overwrite"]),
        ("contest verify r.db -signer x", ["--signer"]),
    ],
)
def test_a_flag_leads_to_ours(line, wanted):
    advice = advice_for(line)
    assert re.findall(r"--[a-z-]+", " ".join(advice)) == wanted


def test_a_rule_typed_as_a_flag_leads_to_a_setting_that_works():
    error = run("rules", "--rounds", 2, "--own-first=yes", status=2).stderr
    words = " ".join(re.findall(r"--rule \S+", error)).split()
    rules = run_json("rules", *words)["rules"]
    assert (rules["rounds"], rules["own_first"]) == (2, "yes")


@pytest.mark.parametrize("name", [name for name in COMMANDS if name != "contest"])
def test_a_hint_names_only_flags_that_the_command_or_the_one_it_names_has(name):
    for spelling in hints._FLAGS:
        advice = advice_for(f"{name} -{spelling} 2")
        assert advice
        for part in advice:
            (flag,) = re.findall(r"--[a-z-]+", part)
            for path in re.findall(r"`mt-referee (.*?)`", part) or [name]:
                assert flag in flags_of(path), (spelling, advice)


@pytest.mark.parametrize(
    ("shell", "patches"),
    [
        (completion._Bash, ["compopt -o nospace"]),
        (completion._Zsh, ["compset -P 1", 'compadd -U -i "$IPREFIX"']),
    ],
)
def test_each_patch_to_clicks_completion_scripts_finds_its_place(shell, patches):
    assert [shell.source_template.count(patch) for patch in patches] == [1] * len(patches)


def test_a_short_flag_still_takes_its_value_attached(tmp_path):
    run("view", ROOT / "tests/cli/samples/house-rules.mtlog", "-opage.html")
    assert (tmp_path / "page.html").exists()
