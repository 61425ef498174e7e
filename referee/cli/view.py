"""`mt-referee view`"""

import click

from mexican_train.protocol.transcript import TranscriptError
from mexican_train.referee.cli.terminal import say
from mexican_train.referee.errors import InputError
from mexican_train.referee.page.page_file import check_destination, default_name, write_page
from mexican_train.referee.replay.replay import Replay

_EXIT_STATUS = {"verified": 0, "failed": 1, "unfinished": 1, "aborted": 3}


@click.command("view")
@click.argument("path", metavar="LOG")
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    help="Where to write the page; - is standard output. Default: LOG's name with .html.",
)
@click.option("--overwrite", is_flag=True, help="Replace a file that is not a game page.")
def command(path: str, output: str | None, overwrite: bool) -> int:
    """Write a game as a web page to step through.

    The page is one file and works offline. It is written even for a transcript that does not
    verify (exit status 1) or a game that was aborted (3), and says so at its top.
    """
    from mexican_train.referee.page.render import build_page

    try:
        replay = Replay.of_file(path)
        output = output or default_name(path)
        check_destination(output, overwrite, transcript=path)
        html, verdict = build_page(replay)
    except TranscriptError as error:
        raise InputError(f"{path}: {error}") from None
    write_page(output, html)
    if verdict.status != "verified":
        say(f"{path}: {verdict.title}. {verdict.text}", err=True, fg="red")
        for line in verdict.evidence:
            say(f"  {line}", err=True)
    if output != "-":
        say(f"Wrote {output}; open it in a browser.")
    return _EXIT_STATUS[verdict.status]
