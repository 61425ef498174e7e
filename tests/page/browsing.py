"""What the browser tests share."""

from pathlib import Path

import pytest

PROBES = Path(__file__).with_name("probes.js").read_text("utf-8")
PHONE, LAPTOP = (390, 720), (1280, 800)
both_sizes = pytest.mark.parametrize("size", [PHONE, LAPTOP], ids=["phone", "laptop"])


def probe(page, call):
    return page.evaluate(f"probes.{call}")


def link(page):
    """The text of the card's link."""
    return page.inner_text("#link")


def place(page):
    return link(page).partition("&")[0]


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
    return place(page)


def words_of(page, selector):
    return " ".join(page.inner_text(selector).split())


def tap(page, box, across=0.5):
    """Touch a box in the window. Firefox makes no click of a touch, so it gets the mouse."""
    is_firefox = page.context.browser.browser_type.name == "firefox"
    touch = page.mouse.click if is_firefox else page.touchscreen.tap
    touch(box["x"] + across * box["width"], box["y"] + box["height"] / 2)


def follow(page, address):
    """Change the address of a page that is open, as by pasting a link."""
    page.evaluate(
        """(address) => new Promise((done) => {
            addEventListener("hashchange", () => done(), { once: true });
            location.hash = address;
        })""",
        address,
    )


def show_whole_table(page):
    """A phone begins with the overview."""
    if page.inner_text("#zoom") == "Whole table":
        page.click("#zoom")


def assert_in_view(page):
    """The move's tile, its card and the controls are all on screen, and nothing covers them."""
    hidden = probe(page, "outOfView()")
    assert not hidden, hidden
