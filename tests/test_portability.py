"""What keeps the source the same on Linux, macOS and Windows."""

import ast
import re

import pytest

from tests.support import ROOT

FOLDERS = ("engine", "protocol", "bots", "referee")
ASKS_THE_PLATFORM = re.compile(
    r"\b(sys\.platform|os\.name|os\.uname|platform\.system)\b|\b(has|get)attr\((os|signal),"
    r"|^from (sys|os|platform) import .*\b(platform|name|uname|system)\b",
    re.MULTILINE,
)


def asks_the_platform(source):
    # Written out again, the code has no comments.
    return ASKS_THE_PLATFORM.search(ast.unparse(ast.parse(source))) is not None


@pytest.mark.parametrize(
    "source", ["sys.platform == 'win32'", "hasattr(os, 'fork')", "from os import sep, name"]
)
def test_a_question_about_the_platform_is_noticed(source):
    assert asks_the_platform(source)
    assert not asks_the_platform(f"# {source}")


@pytest.mark.slow
def test_only_system_asks_which_platform_it_is_on():
    paths = [path for folder in FOLDERS for path in (ROOT / folder).rglob("*.py")]
    asking = {
        path.relative_to(ROOT).as_posix()
        for path in [*paths, *ROOT.glob("src/mexican_train/*.py")]
        if asks_the_platform(path.read_bytes())
    }
    allowed = ("referee/system/", "referee/workbench/starters/")
    assert asking
    assert sorted(name for name in asking if not name.startswith(allowed)) == []


def test_no_compiled_module_declares_a_long_which_windows_makes_narrower():
    paths = [path for folder in FOLDERS for path in (ROOT / folder).rglob("*.pxd")]
    narrow = re.compile(r"(?<!long )\bu?long\b(?! long)")
    assert paths
    assert [path.name for path in paths if narrow.search(path.read_text("utf-8"))] == []
