"""Leads from a near miss to the command or flag that was meant. Nothing here is an alias."""

import os
from collections.abc import Iterator, Sequence
from itertools import takewhile

import click

from mexican_train.engine.errors import InputError

#: Words that people try, and the commands that do that job.
_WORDS = {
    "verify validate audit": ("replay LOG", "contest verify DB"),
    "match versus vs": ("compare NEW OLD", "play BOT BOT"),
    "sprt bench benchmark": ("compare NEW OLD",),
    "run game start": ("play BOT BOT", "tournament BOT BOT"),
    "watch": ("play BOT BOT --watch", "view LOG"),
    "init new create template": ("new-bot LANGUAGE DIR",),
    "test lint compliance": ("check BOT",),
    "standings ratings leaderboard scores report": ("results DB",),
    "league gauntlet round-robin roundrobin": ("tournament BOT BOT",),
    "show open html": ("view LOG",),
    "continue": ("resume LOG",),
    "coach review": ("analyse LOG",),
    "spsa optimise optimize": ("tune BOT",),
    "list engines": ("bots",),
    "presets variants": ("rules",),
    "help usage man": ("--help",),
    "version": ("--version",),
}
_FILES = {
    ".mtlog": ("replay", "view", "resume"),
    ".txt": ("replay",),
    ".db": ("results", "contest verify"),
    ".toml": ("tournament",),
}

#: The flags and engine settings of fastchess and cutechess, and ours for each, the best first.
_FLAGS = {
    "concurrency": ("--jobs",),
    "j": ("--jobs",),
    "rounds": ("--games",),
    "pgnout": ("--log", "--db"),
    "log": ("--log", "--db"),
    "config": ("--db",),
    "srand": ("--seed",),
    "openings": ("--seed",),
    "tournament": ("--gauntlet",),
    "seeds": ("--gauntlet",),
    "event": ("--title",),
    "variant": ("--rules",),
    "use-affinity": ("--pin",),
    "recover": ("--on-fault",),
    "tc": ("--time",),
    "st": ("--movetime",),
    "timemargin": ("--time-margin",),
    "restart": ("--fresh",),
    "option": ("--option",),
}
_AS_BOT = "give each bot as an argument, such as ./mybot or name=./mybot"
_SWAPPED = "`mt-referee compare` plays each deal twice, with the seats swapped"
#: Those that no flag of ours stands for.
_ADVICE = {
    "engine": _AS_BOT,
    "cmd": _AS_BOT,
    "each": "a flag such as --movetime applies to every bot",
    "sprt": "`mt-referee compare NEW OLD` stops once the result is clear; "
    "its --margin and --confidence set the bounds",
    "quick": "use `mt-referee compare NEW OLD`",
    "repeat": _SWAPPED,
    "noswap": _SWAPPED,
    "compliance": "use `mt-referee check BOT`",
    "engines": "use `mt-referee bots`",
    "version": "use `mt-referee --version`",
    "v": "use `mt-referee --version`",
}


def explain_first_word(ctx: click.Context, words: Sequence[str], error: Exception) -> None:
    """`mt-referee WORD ...` failed as a game. Raises a better error if WORD is like a command."""
    from mexican_train.referee.programs.find import find_bots

    word = words[0]
    known = _for_known_word(ctx, word, words[1:])
    hint = known or _for_typo(ctx, word)
    if not hint:
        return
    try:
        find_bots([word], people=True)
    except InputError as no_bot:
        message = f"{word[:200]!r} is no command or bot." if known else str(no_bot)
        raise InputError(f"{message} {hint}") from None
    # Such as `init` or `test`, which are programs on many machines.
    if known:
        raise InputError(f"{error}\n{word[:200]!r} was taken for a bot. {hint}") from None


def _for_known_word(ctx: click.Context, word: str, rest: Sequence[str]) -> str | None:
    from mexican_train.referee.programs.outputs import is_results_file
    from mexican_train.referee.system.shell import quoted

    name = word.lower()
    if name == "help" and rest and rest[0] in (commands := _commands(ctx)):
        path = " ".join(rest[:2])
        return _try([f"{path if path in commands else rest[0]} --help"])
    for words, lines in _WORDS.items():
        if name in words.split():
            return _try(lines)
    if paths := [path for path in _commands(ctx) if path.split()[-1] == name]:
        return _try(paths[:1])
    is_results = os.path.isfile(word) and is_results_file(word)
    readers = _FILES.get(".db" if is_results else os.path.splitext(name)[1], ())
    is_file = readers and os.path.isfile(word) and os.path.basename(name) != "entry.toml"
    return _try([f"{command} {quoted(word)}" for command in readers]) if is_file else None


def _for_typo(ctx: click.Context, word: str) -> str | None:
    from difflib import get_close_matches

    paths = {path.split()[-1]: path for path in reversed(_commands(ctx))}
    near = get_close_matches(word[:50].lower(), [*paths, "help", "version"], n=1, cutoff=0.75)
    if not near:
        return None
    return f"If you meant the command, it is `{paths.get(near[0], f'--{near[0]}')}`."


def _try(lines: Sequence[str]) -> str:
    return "Try:" + "".join(f"\n  mt-referee {line}" for line in lines)


def _commands(ctx: click.Context) -> dict[str, click.Command]:
    """Every command by its path, with the subcommands last. This imports them all."""
    root = ctx.find_root()
    assert isinstance(root.command, click.Group)
    names = root.command.list_commands(root)
    found = {name: each for name in names if (each := root.command.get_command(root, name))}
    for name, group in list(found.items()):
        if isinstance(group, click.Group):
            found |= {f"{name} {sub}": each for sub, each in group.commands.items()}
    return found


def refuse_unknown_flags(ctx: click.Context, words: Sequence[str]) -> None:
    """One error has them all. click would take `-rounds` for `-r`, and `-output` for `-o utput`."""
    command = ctx.command
    if isinstance(command, click.Group):
        if words and (sub := command.get_command(ctx, words[0])):
            refuse_unknown_flags(click.Context(sub, ctx, words[0]), words[1:])
        return
    lines = []
    for flag, values in _unknown_flags(ctx, words):
        advice = dict.fromkeys(_for_flag(ctx, flag, values))
        gap = ": " if len(advice) == 1 else "\n  "
        lines.append(gap.join([f"no such option {flag[:60]}", *advice]))
    if lines:
        raise click.UsageError("\n".join(dict.fromkeys(lines)), ctx)


def _options(ctx: click.Context, command: click.Command) -> dict[str, click.Option]:
    options = [each for each in command.get_params(ctx) if isinstance(each, click.Option)]
    return {flag: each for each in options for flag in (*each.opts, *each.secondary_opts)}


def _listed(ctx: click.Context, command: click.Command) -> list[str]:
    """The flags that affect the command."""
    return [flag for flag, option in _options(ctx, command).items() if not option.hidden]


def _unknown_flags(ctx: click.Context, words: Sequence[str]) -> Iterator[tuple[str, list[str]]]:
    """Each with the words that follow it."""
    options, at = _options(ctx, ctx.command), 0
    while at < len(words) and words[at] != "--":
        flag, equals, value = words[at].partition("=")
        at += 1
        if flag in options:
            at += 0 if equals or options[flag].is_flag else options[flag].nargs
        elif flag.startswith("-") and flag != "-":
            is_spelled = f"-{flag}" in options or flag[1:] in _FLAGS
            if is_spelled or flag[:2] not in options:  # Otherwise it is like -oFILE.
                following = takewhile(lambda word: not word.startswith("-"), words[at:])
                yield flag, [value] if equals else list(following)


def _for_flag(ctx: click.Context, flag: str, values: list[str]) -> list[str]:
    from difflib import get_close_matches

    from mexican_train.engine.rules import KEYS, preset_names

    name, own = flag.lstrip("-").lower(), _listed(ctx, ctx.command)
    key = name.replace("-", "_")
    if name in ("engine", "each") and (not values or "=" in values[0]):
        settings = [value.partition("=")[0].partition(".")[0] for value in values]
        ours = [f"for {each}, {_use(ctx, _FLAGS[each])}" for each in settings if each in _FLAGS]
        return [_AS_BOT, *ours] if name == "engine" else ours or [_ADVICE[name]]
    if f"--{name}" in own:
        return [_use(ctx, [f"--{name}"])]
    if key in KEYS:
        return _for_rule(ctx, flag, key, values[0] if values else "")
    if name in preset_names():
        return [_use(ctx, ["--rules"], name)]
    if name in _ADVICE:
        return [_ADVICE[name]]
    if name.partition(".")[0] in _FLAGS:
        return [_use(ctx, _FLAGS[name.partition(".")[0]])]
    bare = [each.lstrip("-") for each in own if each.startswith("--")]
    near = [f"did you mean --{each}?" for each in get_close_matches(name[:60], bare, 1, 0.7)]
    elsewhere = _use(ctx, [f"--{name}"])
    return [elsewhere, *near] if elsewhere else near


def _for_rule(ctx: click.Context, flag: str, key: str, value: str) -> list[str]:
    from mexican_train.engine.rules import KEYS, RulesError, describe_values, read_rule

    try:
        read_rule(key, value)
        rule = _use(ctx, ["--rule"], f"{key}={value}")
    except RulesError:
        if key == "engine":
            return [_AS_BOT]
        rule = f"{_use(ctx, ['--rule'], f'{key}=VALUE')} ({describe_values(key)})"
    # To fastchess and cutechess, rounds are games.
    if key != "rounds" or (flag.startswith("--") and "--games" not in _listed(ctx, ctx.command)):
        return [rule]
    both = [f"for the {KEYS[key].meaning}, {rule}", f"for more games, {_use(ctx, _FLAGS[key])}"]
    return both if flag.startswith("--") else both[::-1]


def _use(ctx: click.Context, flags: Sequence[str], value: str = "") -> str:
    """The first of the flags that this command has, or else the commands that have one."""
    own = _listed(ctx, ctx.command)
    if flag := next((each for each in flags if each in own), None):
        shown = value or _options(ctx, ctx.command)[flag].metavar or ""
        return f"use {flag} {shown}".strip()
    commands = _commands(ctx)
    for flag in flags:
        having = [path for path, each in commands.items() if flag in _listed(ctx, each)]
        # Those that play come first: `analyse --games` only picks games.
        having.sort(key=lambda path: path not in ("play", "compare", "tournament"))
        if having:
            where = " or ".join(f"`mt-referee {path}`" for path in having[:2])
            return f"{flag} {value}".strip() + f" goes with {where}"
    return ""
