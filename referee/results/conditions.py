"""What a results file says of how its bots were started."""

from mexican_train.referee.results.results_file import ResultsFile


def event_tags(results: ResultsFile) -> dict[str, str]:
    return results.conditions().tags()
