import pytest
from playwright.sync_api import sync_playwright

from mexican_train.referee.page.render import render_page
from mexican_train.referee.replay.replay import Replay
from tests.support import need


@pytest.fixture(scope="module")
def browser():
    chromium = need("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        yield browser
        browser.close()


@pytest.fixture
def open_page(browser, tmp_path):
    """Opens a transcript's page. A script error, a breach of policy or a request fails the test."""
    context = browser.new_context(offline=True)
    context.set_default_timeout(60_000)
    trouble = []

    def open_page(text, link="", size=(1366, 768), marks=()):
        path = tmp_path / f"game{len(context.pages)}.html"
        path.write_text(render_page(Replay(text), marks), "utf-8")
        page = context.new_page()
        page.set_viewport_size({"width": size[0], "height": size[1]})
        page.on("pageerror", trouble.append)
        page.on("console", lambda message: trouble.append(message.text))
        page.on("request", lambda it: it.url.startswith(path.as_uri()) or trouble.append(it.url))
        page.goto(path.as_uri() + link)
        page.trouble = trouble
        return page

    yield open_page
    context.close()
    assert trouble == []
