"""The docs link to what exists, and keep to their own words."""

import re
import tomllib

import pytest

from mexican_train.referee.cli.main import find_command
from tests.support import ROOT

PAGES = [
    *sorted(ROOT.glob("*.md")),
    *sorted(ROOT.glob("docs/*.md")),
    *sorted(ROOT.glob("spec/**/*.md")),
    *sorted(
        page
        for folder in ("benchmarks", "bots", "engine", "protocol", "referee", "tests")
        for page in ROOT.glob(f"{folder}/**/README.md")
    ),
]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_the_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_commands_that_pages_and_messages_name_exist():
    subcommands = find_command("contest").commands
    for path in [*PAGES, *ROOT.glob("referee/**/*.py"), *ROOT.glob("referee/**/templates/*.*")]:
        named = re.findall(r"(?:`|mt-referee )contest ([a-z]+)", path.read_text("utf-8"))
        assert set(named) <= subcommands.keys(), path


def test_the_index_lists_every_page():
    index = ROOT / "docs/README.md"
    links = re.findall(r"\]\((.*?)\)", index.read_text("utf-8"))
    listed = {(index.parent / link).resolve() for link in links}
    assert {*ROOT.glob("docs/*.md"), *ROOT.glob("spec/*.md")} - listed == {index}


def test_the_readmes_table_begins_with_the_guides():
    rows = re.findall(r"^\|.*?\]\((.*?)\)", (ROOT / "README.md").read_text("utf-8"), re.MULTILINE)
    guides = ("writing-a-bot", "running-a-competition", "settling-a-dispute")
    assert rows[:4] == [f"docs/{name}.md" for name in (*guides, "README")]


HISTORY = re.compile(
    r"\b(earlier|older|previous|last|first|old) (releases?|mt-referee|versions? of mt-referee)\b"
    r"|\b(releases?|mt-referee) v?\d+\.\d"
    r"|\b(commit|revision|at|since|before) `?(?=\d*[a-f])(?=[a-f]*\d)[0-9a-f]{7,40}\b",
    re.IGNORECASE,
)


@pytest.mark.parametrize("text", ["Release 0.1 did", "an earlier release", "at commit `4a32bec`"])
def test_history_is_recognised(text):
    assert HISTORY.search(text)


@pytest.mark.parametrize("page", sorted(ROOT.glob("docs/*.md")), ids=lambda page: page.name)
def test_no_page_names_a_commit_or_an_earlier_release(page):
    prose = re.sub(r"(?ms)^```.*?^```", "", page.read_text("utf-8"))
    assert not HISTORY.search(" ".join(prose.split()))


def test_the_glossary_has_the_words_that_a_dispute_turns_on():
    rows = re.findall(r"^\| (.*?) \|", (ROOT / "docs/glossary.md").read_text("utf-8"), re.MULTILINE)
    words = [word for row in rows if row != "word" for word in row.split(", ")]
    assert len(words) == len(set(words))
    assert {"commit", "commitment", "digest", "seal", "receipt", "yard", "fallback"} <= set(words)


def test_the_architectures_tables_are_the_order_that_lint_enforces():
    rows = []
    for page in ("docs/architecture.md", "referee/competitions/README.md"):
        layout = (ROOT / page).read_text("utf-8").split("\n## The layout\n")[1]
        rows += re.findall(r"^\| (`.*?) \|", layout.split("\n## ")[0], re.MULTILINE)
    described = [" | ".join(re.findall(r"`(\w+)(?:/|\.py)`", row)) for row in rows]
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    contracts = project["tool"]["importlinter"]["contracts"]
    enforced = [layer for each in contracts for layer in each.get("layers", ()) if ":" not in layer]
    assert described == enforced
