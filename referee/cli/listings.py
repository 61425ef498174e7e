"""`rules` and `bots`: what is built in."""

import sys
from itertools import islice
from textwrap import wrap

import click

from mexican_train.bots.catalogue import BUILTINS, HUMAN, SUMMARIES, serve_builtin
from mexican_train.engine.advice import rule_sheet
from mexican_train.engine.errors import InputError
from mexican_train.engine.rules import (
    KEYS,
    PRESETS,
    Rules,
    describe_values,
    every_key,
    preset_names,
    ready_text,
    suggest,
)
from mexican_train.referee.cli import options as shared
from mexican_train.referee.cli.help import command
from mexican_train.referee.common.rules_file import RuleChoice, choose_rules
from mexican_train.referee.reports.terminal import print_json, say, say_lines
from mexican_train.referee.system.streams import output_error


@command(
    "rules",
    examples={
        "Read the rules, and see what can be changed": "rules",
        "Print a sheet for your table": "rules --rules mexicantrain-com --rule blank=50",
        "Write positions to test your own rules code on": "rules --vectors 100",
    },
    page="rules.md",
    common="--rules --rule --players --json --vectors --seed",
)
@shared.rules_options
@click.option(
    "--players",
    type=int,
    metavar="N",
    help="How many are at the table. Default: any in the words, and otherwise 4.",
)
@shared.number_option(
    "--vectors",
    1,
    1_000_000,
    "Print N positions to test your own rules code on, many of them rare.",
)
@click.option("--seed", metavar="TEXT", help="Gives other --vectors. Default: vectors.")
@shared.json_option
def rules_command(
    base: str | None,
    settings: tuple[str, ...],
    players: int | None,
    vectors: int | None,
    seed: str | None,
    as_json: bool,
) -> None:
    """Print the rules in words, and list the presets and rule keys.

    With --rules or --rule it prints only the words, as a sheet to hand to the players.
    """
    if vectors is None and seed is not None:
        raise InputError("--seed goes with --vectors")
    if vectors is not None and as_json:
        raise InputError("give --vectors or --json, not both")
    choice = choose_rules(base, settings)
    tables = choice.for_any_table() if players is None else {players: choice.for_players(players)}
    players = 4 if 4 in tables else min(tables)
    # The presets have hands for 10 at most, though the chosen rules may seat more.
    presets = {name: RuleChoice(name).for_players(min(players, 10)) for name in PRESETS}
    if vectors is not None:
        _print_vectors(tables[players], vectors, "vectors" if seed is None else seed)
    elif as_json:
        listed = {name: rules.as_dict() for name, rules in presets.items()}
        chosen = tables[players].as_dict()
        print_json({"players": players, "rules": chosen, "presets": listed, "ready": _ready()})
    else:
        hands = {count: rules.hand for count, rules in tables.items()}
        is_chosen = base is not None or settings
        say(f"Mexican Train: {'our' if is_chosen else 'the classic'} rules", bold=True)
        _print_sheet(rule_sheet(tables[players], hands))
        if choice.preset not in PRESETS:
            say()
            say(f"About {choice.preset}", bold=True)
            say_lines(wrap(" ".join(_note(choice.preset)), 80, break_on_hyphens=False))
        if not is_chosen:
            _print_presets()
            _print_keys(presets, players)


def _ready() -> list[str]:
    return [name for name in preset_names() if name not in PRESETS]


def _note(name: str) -> list[str]:
    """A ready file's comments: its source, and then where it differs or has not been checked."""
    return [line.lstrip("# ") for line in ready_text(name).splitlines() if line.startswith("#")]


def _print_presets() -> None:
    say()
    say("Presets: choose one, or a file of your own, with --rules", bold=True)
    sources = {name: _note(name)[0] for name in _ready()}
    own = {"classic": "The rules above.", "hub": "Differs from classic as the table below shows."}
    for name, about in (own | sources).items():
        say(f"{name:<20}{about}")


def _print_keys(presets: dict[str, Rules], players: int) -> None:
    say()
    say(f"Keys, for {players} players: change one with --rule key=value", bold=True)
    say(f"{'key':<15}{''.join(f'{name:<10}' for name in presets)}values", bold=True)
    for key, about in KEYS.items():
        values = "".join(f"{every_key(rules)[key]!s:<10}" for rules in presets.values())
        say(f"{key:<15}{values}{describe_values(key)}")
        say(f"  {about.meaning}", dim=True)


def _print_vectors(rules: Rules, count: int, seed: str) -> None:
    from mexican_train.referee.workbench.vectors import numbered, rare_positions

    for part in numbered(islice(rare_positions(rules, seed), count)):
        sys.stdout.buffer.write(part)
        if output_error():
            return


def _print_sheet(sheet: dict[str, list[str]]) -> None:
    for heading, sentences in sheet.items():
        say()
        say(heading, bold=True)
        for sentence in sentences:
            say_lines(wrap(sentence, 80, initial_indent="- ", subsequent_indent="  "))


@command(
    "bots",
    examples={"List them": "bots", "Run one as a program, to see the protocol": "bots greedy"},
    page="playing.md",
)
@click.argument("name", required=False)
@shared.json_option
def bots_command(name: str | None, as_json: bool) -> None:
    """List the built-in bots, or talk to one.

    With NAME, that bot speaks the protocol on standard input and output.
    """
    if name is not None:
        if name.lower() == HUMAN:
            raise InputError("human is no program; take a seat with: mt-referee human planner")
        if name.lower() not in BUILTINS:
            raise InputError(f"there is no built-in {name!r}; {suggest(name.lower(), BUILTINS)}")
        serve_builtin(name.lower())
    elif as_json:
        print_json({"bots": [{"name": key, "summary": text} for key, text in SUMMARIES.items()]})
    else:
        for key, text in SUMMARIES.items():
            say(f"{key:<10}{text}")
