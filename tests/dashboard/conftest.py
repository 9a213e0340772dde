import pytest

from benchmarks.browser import CHROMIUM, chromium
from tests.dashboard.stage import Stage


@pytest.fixture
def stage():
    with Stage() as served:
        yield served


@pytest.fixture(scope="module")
def browser():
    if CHROMIUM is None:
        pytest.skip("needs chromium on the PATH")
    with chromium() as started:
        yield started


@pytest.fixture
def page(browser):
    """A desktop's tab, in which any script error or breach of the content security policy fails the test."""
    with browser.new_context(viewport={"width": 1400, "height": 1000}) as context:
        opened, errors = context.new_page(), []
        opened.on("pageerror", lambda error: errors.append(error))
        opened.on("console", lambda line: errors.append(line.text) if "Content Security" in line.text else None)
        opened.on("console", lambda line: errors.append(line.text) if "TypeError: Cannot" in line.text else None)
        yield opened
        assert not errors
