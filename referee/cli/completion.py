"""What Tab offers in a shell. click writes the shells' scripts, and finds the word's parameter."""

import os
from collections.abc import Iterable
from contextlib import suppress
from functools import partial

import click
from click.shell_completion import BashComplete, CompletionItem, ZshComplete, add_completion_class

from mexican_train.bots.catalogue import SUMMARIES
from mexican_train.engine.rules import KEYS, describe_values, preset_names

_TAKE_BOTS = ("bots", "bot", "new", "old", "opponent", "opponents")


def first_word(ctx: click.Context, begun: str) -> list[CompletionItem]:
    """A command, or what may come first in `play`."""
    group = ctx.command
    assert isinstance(group, click.Group)
    if not begun.startswith("-"):
        return _with_files([*group.list_commands(ctx), *SUMMARIES], begun)
    play = group.get_command(ctx, "play")
    assert play is not None
    flags = play.shell_complete(click.Context(play, ctx), begun)
    return [*flags, *_matching(["--version"], begun)]


def teach(command: click.Command) -> None:
    """Gives its parameters their completions. click offers nothing for text, not even files."""
    for each in command.commands.values() if isinstance(command, click.Group) else ():
        teach(each)
    for param in command.params:
        if param.type.name == "text":
            param.shell_complete = partial(_complete, param)  # type: ignore[method-assign]


def _complete(param: click.Parameter, ctx: click.Context, begun: str) -> list[CompletionItem]:
    if "--rule" in param.opts:
        return _matching(_settings(begun), begun)
    if "--rules" in param.opts:
        return _with_files(preset_names(), begun)
    if param.metavar == "LANGUAGE":
        from mexican_train.referee.workbench.languages import LANGUAGES

        return _matching([language.name for language in LANGUAGES], begun)
    # A NAME is an entrant's, which is no built-in.
    takes_bot = param.name in _TAKE_BOTS and param.metavar != "NAME"
    if takes_bot or ctx.command.name == "bots":
        seats_people = ctx.command.name in ("play", "resume")
        return _with_files([name for name in SUMMARIES if name != "human" or seats_people], begun)
    return _with_files([], begun)


def _settings(begun: str) -> list[str]:
    key, equals, _ = begun.partition("=")
    if not equals:
        return [f"{key}=" for key in KEYS]
    if key not in KEYS or isinstance(KEYS[key].values, range):
        return []
    return [f"{key}={value}" for value in describe_values(key).split(", ")]


def _matching(words: Iterable[str], begun: str) -> list[CompletionItem]:
    return [CompletionItem(word) for word in words if word.startswith(begun)]


def _with_files(words: Iterable[str], begun: str) -> list[CompletionItem]:
    """bash takes our words or its own file names, so files that begin like a word go with ours."""
    offered = _matching(words, begun)
    if not offered:
        return [CompletionItem(begun, type="file")]
    files = []
    with suppress(OSError):
        names = [name for name in os.listdir() if name.isprintable() and name[0] != "."]
        files = [name + "/" * os.path.isdir(name) for name in names if name.startswith(begun)]
    return [*offered, *_matching(sorted({*files} - {item.value for item in offered}), begun)]


class _Bash(BashComplete):
    """bash cuts `key=value` into three words, and would put a space after `key=`."""

    source_template = BashComplete.source_template.replace(
        "    return 0", "    [[ ${COMPREPLY[0]} == *= ]] && compopt -o nospace\n    return 0"
    )

    def get_completions(self, args: list[str], incomplete: str) -> list[CompletionItem]:
        if incomplete == "=":
            args, incomplete = [*args, "="], ""
        before = ""
        while args[-1:] == ["="] and len(args) > 1:
            args, before = args[:-2], f"{args[-2]}={before}"
        items = super().get_completions(args, before + incomplete)
        for item in items:
            item.value = item.value.removeprefix(before.removeprefix("--rule="))
        return items


class _Zsh(ZshComplete):
    """click's script would drop the flag from `--rules=hub`, and put a space after `key=`."""

    source_template = ZshComplete.source_template.replace(
        "    for type", "    compset -P 1 '-*='\n    for type"
    ).replace(
        "compadd -U",
        'local -a glued; [[ $completions[1] == *= ]] && glued=(-S "")\n'
        '        compadd -U -i "$IPREFIX" "${glued[@]}"',
    )


def adapt_shells() -> None:
    add_completion_class(_Bash)
    add_completion_class(_Zsh)
