"""Real browsers, each started once. Their tests are skipped if they are not installed."""

import json
import re
import shutil
import subprocess
from itertools import count

import pytest

FLAGS = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync"]  # fmt: skip


def program(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"needs {names[0]}")


@pytest.fixture(scope="module")
def tab():
    chromium = program("chromium", "chromium-browser")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS).new_page()


class Firefox:
    """The little of a Playwright page that the tests use, over WebDriver BiDi."""

    def __init__(self, socket):
        self.socket, self.numbers = socket, count(1)
        self.send("session.new", capabilities={})
        self.context = self.send("browsingContext.create", type="tab")["context"]

    def send(self, method, **params):
        number = next(self.numbers)
        self.socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (reply := json.loads(self.socket.recv())).get("id") != number:
            pass
        assert reply["type"] == "success", reply
        return reply["result"]

    def set_viewport_size(self, size):
        self.send("browsingContext.setViewport", context=self.context, viewport=size)

    def goto(self, url):
        self.send("browsingContext.navigate", context=self.context, url=url, wait="complete")

    def evaluate(self, function):
        expression = f"Promise.resolve(({function})()).then(JSON.stringify)"
        target = {"context": self.context}
        reply = self.send(
            "script.evaluate", expression=expression, target=target, awaitPromise=True
        )
        assert reply["type"] == "success", reply
        return json.loads(reply["result"].get("value", "null"))


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    path, websocket = program("firefox-esr", "firefox"), pytest.importorskip("websocket")
    profile = tmp_path_factory.mktemp("firefox")
    # Under remote control, Firefox itself turns off its updates and its other calls home.
    command = [path, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port=0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            found = (re.search(r"ws://127\.0\.0\.1:\d+", line) for line in process.stderr)
            address = next(filter(None, found))[0]
            options = {"timeout": 120, "suppress_origin": True, "http_no_proxy": ["127.0.0.1"]}
            yield Firefox(websocket.create_connection(f"{address}/session", **options))
        finally:
            process.terminate()
