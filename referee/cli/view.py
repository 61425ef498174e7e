"""`mt-referee view`"""

import click

from mexican_train.engine.errors import InputError
from mexican_train.referee.cli.exit_status import OF_STATUS
from mexican_train.referee.cli.options import (
    game_option,
    nodes_option,
    rules_options,
    seat_option,
    signer_option,
)
from mexican_train.referee.reports.coach_report import mark_choices
from mexican_train.referee.reports.terminal import say
from mexican_train.referee.reports.verdict_report import one_line
from mexican_train.referee.results.logs import Judge
from mexican_train.referee.signing.signers import Signers
from mexican_train.referee.transcripts.status import Status
from mexican_train.referee.viewer.page_file import check_destination, default_name, write_page
from mexican_train.referee.workbench.coach import mistakes


@click.command("view")
@click.argument("path", metavar="LOG")
@game_option
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    help="Where to write the page; - is standard output. Default: LOG's name with .html.",
)
@click.option("--overwrite", is_flag=True, help="Replace a file that is not a game page.")
@click.option("--analyse", is_flag=True, help="Mark the moves that `analyse` finds costly.")
@seat_option("Put on the page only what this seat saw.")
@nodes_option
@signer_option
@rules_options
def command(
    path: str,
    game: int | None,
    output: str | None,
    overwrite: bool,
    analyse: bool,
    seat: str | None,
    nodes: int | None,
    signers: Signers | None,
    base: str | None,
    settings: tuple[str, ...],
) -> int:
    """Write a game as a web page to step through.

    LOG is a transcript, or a game typed by hand, which --rules and --rule are for. With
    --game, it is a results file.

    The page is one file and works offline. It is written even for a transcript that does not
    verify (exit status 1) or a game that was aborted (3), and says so at its top.
    """
    from mexican_train.referee.viewer.render import page_of

    if not analyse and nodes is not None:
        raise InputError("--nodes goes with --analyse")
    output = output or default_name(path, game)
    verdict = Judge(game, base, settings, signers=signers).one(path)
    verdict.require_all_tiles("the page")
    judged = verdict.replay or verdict.typed
    if judged is None:
        say(one_line(verdict), err=True, fg="red")
        say("Its header cannot be read, so no page was written.", err=True)
        return OF_STATUS[verdict.status]
    check_destination(output, overwrite, transcript=path)
    only = verdict.seat(seat)
    marks = mistakes(mark_choices(verdict, only, nodes)) if analyse else []
    write_page(output, page_of(judged, marks, verdict=verdict, seat=only))
    if verdict.status != Status.VERIFIED:
        say(one_line(verdict.seen_by(only)), err=True, fg="red")
    if output != "-":
        say(f"Wrote {output}; open it in a browser.")
    return OF_STATUS[verdict.status]
