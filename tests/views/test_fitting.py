"""Every kind of page can be read on a projector and on a phone, in browsers and in Jupyter."""

import json
import os
import secrets
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.views import gallery

FAULTS = Path(__file__).with_name("faults.js").read_text(encoding="utf-8").split("\n", 1)[1]
QUICK = ["lot-4", "wumpus", "team"]


def faults(browser, kind, folder):
    (path := folder / "page.html").write_text(gallery.page(kind), encoding="utf-8")
    found = {}
    for width in (1280, 390):
        browser.set_viewport_size({"width": width, "height": 720})
        browser.goto(path.as_uri())
        found[width] = browser.evaluate(FAULTS)
    return {width: each for width, each in found.items() if each}


@pytest.mark.parametrize(
    "kind", [pytest.param(k, marks=[pytest.mark.slow] * (k not in QUICK)) for k in gallery.KINDS]
)
def test_it_fits_in_chromium(tab, kind, tmp_path):
    assert faults(tab, kind, tmp_path) == {}


@pytest.mark.slow
@pytest.mark.parametrize("kind", gallery.KINDS)
def test_it_fits_in_firefox(firefox, kind, tmp_path):
    assert faults(firefox, kind, tmp_path) == {}


@pytest.fixture
def jupyter(tmp_path):
    """The address of a notebook with an empty cell, in a JupyterLab of its own."""
    pytest.importorskip("jupyterlab")
    spec = {"name": "python3", "display_name": "Python 3"}
    notebook = {"cells": [], "metadata": {"kernelspec": spec}, "nbformat": 4, "nbformat_minor": 5}
    (tmp_path / "a.ipynb").write_text(json.dumps(notebook), encoding="utf-8")
    folders = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    env = os.environ | dict.fromkeys(folders, str(tmp_path / "home"))
    env |= {"JUPYTER_TOKEN": secrets.token_hex(), "PYTHONPATH": str(Path(__file__).parents[2])}
    options = [
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        "--port=0",
        "--expose-app-in-browser",
    ]
    # With these, JupyterLab asks nothing of the internet.
    options += ["--LabApp.news_url=None", "--LabApp.extension_manager=readonly"]
    options += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    with subprocess.Popen(
        [sys.executable, "-m", "jupyterlab", *options], cwd=tmp_path, env=env
    ) as lab:
        try:
            while not (found := list(tmp_path.glob("home/jpserver-*-open.html"))):
                assert lab.poll() is None
                time.sleep(0.2)
            server = json.loads(next(found[0].parent.glob("jpserver-*.json")).read_text())
            yield f"{server['url']}doc/tree/a.ipynb?token={server['token']}"
        finally:
            lab.terminate()


@pytest.mark.slow
def test_it_fits_and_takes_its_keys_in_jupyter(tab, jupyter):
    tab.set_viewport_size({"width": 1280, "height": 720})
    tab.set_default_timeout(120_000)
    tab.goto(jupyter)
    kernel = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
    tab.wait_for_function(f"() => {kernel}?.status === 'idle'")
    for number, kind in enumerate(["wumpus", "lot-4", "romania", "prolog"]):
        cell = tab.locator(".jp-CodeCell").last
        cell.locator(".cm-content").fill(
            f"from tests.views.gallery import KINDS; KINDS[{kind!r}]()"
        )
        tab.keyboard.press("Shift+Enter")
        element = tab.locator(".jp-OutputArea iframe").nth(number).element_handle()
        element.scroll_into_view_if_needed()
        player = element.content_frame()
        player.wait_for_selector(".track")
        assert player.evaluate(FAULTS) == [], kind
        player.click("h1")
        tab.keyboard.press("Home")
        tab.keyboard.press("ArrowRight")
        assert player.inner_text("#clock").startswith("step 1 /")
