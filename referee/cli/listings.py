"""`rules` and `bots`: what is built in."""

import sys
from itertools import islice
from textwrap import wrap

import click

from mexican_train.bots.catalogue import BUILTINS, HUMAN, SUMMARIES, serve_builtin
from mexican_train.engine.advice import rule_sheet
from mexican_train.engine.errors import InputError
from mexican_train.engine.rules import KEYS, PRESETS, Rules, describe_values, every_key, suggest
from mexican_train.referee.cli import options as shared
from mexican_train.referee.common.rules_file import RuleChoice, choose_rules
from mexican_train.referee.reports.terminal import print_json, say, say_lines
from mexican_train.referee.system.streams import output_error


@click.command("rules")
@shared.rules_options
@click.option("--players", type=int, help="How many are at the table. Default: 4.")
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
    """List the presets and rule keys, or print --rules and --rule as a sheet for the players."""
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
        print_json({"players": players, "rules": tables[players].as_dict(), "presets": listed})
    elif base is not None or settings:
        hands = {count: rules.hand for count, rules in tables.items()}
        _print_sheet(rule_sheet(tables[players], hands))
    else:
        say(f"{'key':<15}{''.join(f'{name:<10}' for name in presets)}values", bold=True)
        for key, about in KEYS.items():
            values = "".join(f"{every_key(rules)[key]!s:<10}" for rules in presets.values())
            say(f"{key:<15}{values}{describe_values(key)}")
            say(f"  {about.meaning}", dim=True)
        say()
        say(f"For {players} players. Choose with --rules PRESET, --rules FILE or --rule key=value.")


def _print_vectors(rules: Rules, count: int, seed: str) -> None:
    from mexican_train.referee.workbench.vectors import numbered, rare_positions

    for part in numbered(islice(rare_positions(rules, seed), count)):
        sys.stdout.buffer.write(part)
        if output_error():
            return


def _print_sheet(sheet: dict[str, list[str]]) -> None:
    say("Mexican Train: our rules", bold=True)
    for heading, sentences in sheet.items():
        say()
        say(heading, bold=True)
        for sentence in sentences:
            say_lines(wrap(sentence, 80, initial_indent="- ", subsequent_indent="  "))


@click.command("bots")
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
