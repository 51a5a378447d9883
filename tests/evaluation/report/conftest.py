import shutil

import pytest
from playwright.sync_api import sync_playwright
from support import require


@pytest.fixture(scope="module")
def browse():
    """Open a file in Chromium. Gives the page, and the lists of its errors and its requests."""
    require(chromium := shutil.which("chromium"), "needs chromium on PATH")
    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic"]
        browser = playwright.chromium.launch(executable_path=chromium, args=flags)

        def open_page(path):
            page, errors, requests = browser.new_page(), [], []
            page.on("console", lambda message: errors.append(message.text))
            page.on("pageerror", lambda error: errors.append(error))
            page.on("request", lambda request: requests.append(request.url))
            page.goto(path.as_uri())
            return page, errors, requests

        yield open_page
        browser.close()
