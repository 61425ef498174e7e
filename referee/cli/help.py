"""A command's --help: examples, then the common options, then the rest in named groups."""

from collections.abc import Callable, Iterable, Mapping
from textwrap import fill
from typing import Any

import click

COMMON = "Common options"

#: The groups of the options that several commands share. A flag that is in no group is common.
_SHARED_GROUPS = {
    "Rules and deals": "--rules --rule --seed --seed-file",
    "Clocks and faults": "--movetime --time --time-margin --startup-time --on-fault",
    "Debugging": "--follow --debug --no-clock --wait-for-debugger",
    "Reports": "--html --title --pages --choices --csv --roster --gradebook",
    "Processes and cores": "--jobs --pin --max-bots --fresh --scheduler",
    "Sandbox and signing": "--sandbox --sandbox-memory --sandbox-processes --sandbox-read --sign",
}
_TEXT_COLUMN = 26


class Command(click.Command):
    """The first paragraph of its docstring goes above the examples, and the rest below.

    `examples` maps what each does to its words after `mt-referee`, and `page` is a file in docs/.
    `common`, each of `groups` and `hidden` list flags, with spaces between them. `reworded` has
    the help of shared options that mean something else here.
    """

    def __init__(
        self,
        *arguments: Any,
        examples: Mapping[str, str],
        page: str = "",
        common: str = "",
        groups: Mapping[str, str] = {},
        hidden: str = "",
        reworded: Mapping[str, str] = {},
        **more: Any,
    ) -> None:
        super().__init__(*arguments, **more)
        self.examples, self.page = examples, page
        self.groups = [(COMMON, common), *groups.items(), *_SHARED_GROUPS.items()]
        options = {it.opts[-1]: it for it in self.params if isinstance(it, click.Option)}
        for flag in hidden.split():
            options[flag].hidden = True
        for flag, text in reworded.items():
            options[flag].help = text

    def format_help(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        summary, *details = _paragraphs(self.help, formatter.width)
        examples = [f"  # {what}\n  mt-referee {words}" for what, words in self.examples.items()]
        usage = " ".join(["Usage:", ctx.command_path, *self.collect_usage_pieces(ctx)])
        blocks = [summary, "Examples:\n" + "\n\n".join(examples)]
        blocks += [_wrap(usage, formatter.width, "", 4), *details]
        for heading, rows in self._sections(ctx).items():
            blocks += [_section(heading, rows, formatter.width)] if rows else []
        blocks += _paragraphs(self.epilog, formatter.width)
        if self.page:
            blocks.append(f"See also docs/{self.page} in mt-referee's source folder.")
        formatter.write("\n\n".join(blocks))

    def _sections(self, ctx: click.Context) -> dict[str, list[tuple[str, str]]]:
        """A flag goes in the first group that names it, in the order given there."""
        rows = {}
        for option in self.get_params(ctx):
            if isinstance(option, click.Option) and (record := option.get_help_record(ctx)):
                notes = " May be repeated." * option.multiple + " Required." * option.required
                rows[max(option.opts, key=len)] = record[0], f"{option.help}{notes}"
        sections: dict[str, list[tuple[str, str]]] = {}
        for heading, flags in self.groups:
            found = [rows.pop(flag) for flag in flags.split() if flag in rows]
            sections.setdefault(heading, []).extend(found)
        sections[COMMON] += rows.values()
        if len(sections[COMMON]) == sum(map(len, sections.values())):
            return {"Options": sections[COMMON]}
        return sections


class Group(Command, click.Group):
    """Its `groups` list its commands."""

    command_class = Command

    def _sections(self, ctx: click.Context) -> dict[str, list[tuple[str, str]]]:
        summaries = {name: each.get_short_help_str(80) for name, each in self.commands.items()}
        return {
            heading: [(name, summaries[name]) for name in names.split() if name in summaries]
            for heading, names in self.groups
        }


def command(name: str, **help: Any) -> Callable[[Callable[..., Any]], Command]:
    """`click.command`, with the keywords of `Command`."""
    return click.command(name, Command, **help)


def _paragraphs(text: str | None, width: int) -> list[str]:
    return [_wrap(" ".join(each.split()), width) for each in (text or "").split("\n\n") if each]


def _section(heading: str, rows: Iterable[tuple[str, str]], width: int) -> str:
    lines = [f"{heading}:"]
    for term, text in rows:
        start = f"  {term}  "
        if len(start) > _TEXT_COLUMN:
            lines.append(start.rstrip())
            start = ""
        lines.append(_wrap(text, width, start.ljust(_TEXT_COLUMN), _TEXT_COLUMN))
    return "\n".join(lines)


def _wrap(text: str, width: int, start: str = "", indent: int = 0) -> str:
    """Unlike click, it never breaks a flag at one of its hyphens."""
    later = " " * indent
    return fill(text, width, initial_indent=start, subsequent_indent=later, break_on_hyphens=False)
