import os
import subprocess
from functools import cache

import pytest

from mexican_train.referee.transcripts.replay import Replay
from tests.page.browsing import LAPTOP, PROBES
from tests.page.games import render_page
from tests.support import need

AXE = "axe-core@4.14.1"
_FIREFOX_SETTINGS = {
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    # Playwright waits for ever for a page that Back restores from memory.
    "browser.sessionhistory.max_total_viewers": 0,
}


@pytest.fixture(
    scope="module", params=["chromium", pytest.param("firefox", marks=pytest.mark.slow)]
)
def browser(request):
    """The system's own browsers, with no network. Firefox is driven over WebDriver BiDi."""
    program = need("firefox-esr" if request.param == "firefox" else "chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        if request.param == "firefox":
            browser = playwright.firefox.launch(
                channel="moz-firefox",
                executable_path=program,
                firefox_user_prefs=_FIREFOX_SETTINGS,
                env=os.environ | {"MOZ_DISABLE_NONLOCAL_CONNECTIONS": "1"},
            )
        else:
            browser = playwright.chromium.launch(
                executable_path=program,
                args=["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"],
                # Scrollbars take room from the table, as they do for a reader.
                ignore_default_args=["--hide-scrollbars"],
            )
        yield browser
        browser.close()


@pytest.fixture
def open_file(browser):
    """Opens a file. A script error, a breach of policy or a request elsewhere fails the test."""
    context = browser.new_context(offline=True, has_touch=True)
    context.set_default_timeout(30_000)
    context.add_init_script(PROBES)
    trouble, expected = [], []

    def open_file(path, link="", size=LAPTOP):
        page = context.new_page()
        page.set_viewport_size({"width": size[0], "height": size[1]})
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("console", lambda message: trouble.append(message.text))
        page.on("request", lambda it: it.url.startswith("file:") or trouble.append(it.url))
        page.goto(path.as_uri() + link)
        page.expected = expected
        return page

    yield open_file
    context.close()
    assert [it for it in trouble if not any(words in str(it) for words in expected)] == []


@cache
def _page_of(text, marks):
    return render_page(Replay(text), marks)


@pytest.fixture
def open_page(open_file, tmp_path):
    """Opens a transcript's page."""

    def open_page(text, link="", size=LAPTOP, marks=()):
        path = tmp_path / f"game{len(list(tmp_path.glob('*.html')))}.html"
        path.write_text(_page_of(text, tuple(marks)), "utf-8")
        return open_file(path, link, size)

    return open_page


@pytest.fixture(scope="session")
def axe(tmp_path_factory):
    """The source of axe-core, from the npm registry."""
    folder = tmp_path_factory.mktemp("axe")
    options = ["--no-save", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline"]
    subprocess.run([need("npm"), "install", "--prefix", folder, *options, AXE], check=True)
    return (folder / "node_modules/axe-core/axe.min.js").read_text("utf-8")
