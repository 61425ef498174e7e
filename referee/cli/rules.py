"""`mt-referee rules`"""

from textwrap import wrap

import click

from mexican_train.engine.advice import rule_sheet
from mexican_train.engine.rules import KEYS, PRESETS, describe_values, every_key
from mexican_train.referee.cli.options import json_option, rules_options
from mexican_train.referee.common.rules_file import RuleChoice, choose_rules
from mexican_train.referee.reports.terminal import print_json, say


@click.command("rules")
@rules_options
@click.option("--players", type=int, help="The table to settle hands for. Default: 4.")
@json_option
def command(
    base: str | None, settings: tuple[str, ...], players: int | None, as_json: bool
) -> None:
    """List the presets and rule keys, or print --rules and --rule as a sheet for the players."""
    choice = choose_rules(base, settings)
    tables = choice.for_any_table() if players is None else {players: choice.for_players(players)}
    players = 4 if 4 in tables else min(tables)
    # The presets have hands for 10 at most, though the chosen rules may seat more.
    presets = {name: RuleChoice(name).for_players(min(players, 10)) for name in PRESETS}
    if as_json:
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


def _print_sheet(sheet: dict[str, list[str]]) -> None:
    say("Mexican Train: our rules", bold=True)
    for heading, sentences in sheet.items():
        say()
        say(heading, bold=True)
        for sentence in sentences:
            for line in wrap(sentence, 80, initial_indent="- ", subsequent_indent="  "):
                say(line)
