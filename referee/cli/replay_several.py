"""`mt-referee replay` on several files, or on all the games of a results file."""

from collections.abc import Iterable, Sequence
from itertools import chain

from mexican_train.referee.cli.exit_status import FAILED, OF_STATUS, of_error, worst_of
from mexican_train.referee.replay.several import Judged, Unreadable, judge_several
from mexican_train.referee.replay.verdict import Verdict
from mexican_train.referee.reports.terminal import print_json, say, warn
from mexican_train.referee.reports.verdict_report import finding_lines
from mexican_train.referee.results.logs import Judge, games_in, is_results_file
from mexican_train.referee.system.shell import command_line, path_word
from mexican_train.referee.transcripts.versions import Versions


def judge_all(paths: Sequence[str], judge: Judge, as_json: bool) -> int:
    runs = [path for path in paths if judge.game is None and is_results_file(path)]
    files = [path for path in paths if path not in runs]
    findings: Iterable[Judged] = judge_several(files, judge.one)
    is_contradicted = False
    if len(files) == 2:
        findings = list(findings)
        is_contradicted = any(isinstance(each, Versions) and each.differences for each in findings)
    statuses = set()
    values: dict[str, list[object]] = {"logs": [], "versions": []}
    for finding in chain(findings, judge.each(games_in(runs))):
        statuses.add(_status_of(finding))
        if isinstance(finding, Unreadable):
            warn(f"mt-referee: {finding.error}")
        if as_json:
            key = "versions" if isinstance(finding, Versions) else "logs"
            values[key].append(finding.as_json())
        for line in () if as_json else finding_lines(finding, is_contradicted):
            say(line)
    if as_json:
        print_json({"verified": statuses == {0}, **values})
    for path in () if as_json else runs:
        command = command_line("contest", "verify", path_word(path))
        say(f"Each game of {path} is checked by itself here; `{command}` checks it all.")
    return worst_of(statuses)


def _status_of(finding: Judged) -> int:
    if isinstance(finding, Verdict):
        return OF_STATUS[finding.status]
    if isinstance(finding, Unreadable):
        return of_error(finding.error)
    is_wrong = finding.conflict if isinstance(finding, Versions) else not finding.matches
    return FAILED if is_wrong else 0
