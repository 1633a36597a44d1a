"""The page in a second engine. Playwright drives only its own Firefox, so this speaks WebDriver."""

import json
import os
import shutil
import subprocess
from itertools import count

import pytest
from websockets.sync.client import connect

from tests.report.cases import result_of

USE_THE_PAGE = """(async () => {
  const until = async (selector) => {
    while (!document.querySelector(selector)) await new Promise((done) => setTimeout(done, 20));
    return document.querySelector(selector);
  };
  await until("body[data-ready]");
  const table = [...document.querySelectorAll("details")]
    .find((one) => one.textContent.includes("enrichment.tsv"));
  table.open = true;
  const search = await until(`[data-table="${table.dataset.table}"] input`);
  search.value = "p≤0.5";
  search.dispatchEvent(new Event("input"));
  table.querySelector("td a").click();
  await until("dialog[open] tbody tr");
  return table.querySelector(".count").textContent;
})()"""


@pytest.fixture
def firefox(tmp_path):
    """A function that sends a command of WebDriver BiDi, and returns its result."""
    program = next(filter(None, map(shutil.which, ["firefox-esr", "firefox"])), None)
    if program is None:
        missing = pytest.fail if os.environ.get("MUDPATH_REQUIRE_BROWSER") else pytest.skip
        missing("firefox is not on PATH")
    command = [program, "--headless", "--profile", tmp_path, "--remote-debugging-port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = next(line.split()[-1] for line in process.stderr if "BiDi listening" in line)
            with connect(f"{address}/session", proxy=None) as socket:
                numbers = count()

                def send(method, **params):
                    socket.send(
                        json.dumps({"id": next(numbers), "method": method, "params": params})
                    )
                    return json.loads(socket.recv(timeout=60))["result"]

                send("session.new", capabilities={})
                yield send
        finally:
            process.terminate()


def test_the_page_unpacks_searches_and_opens_a_panel(firefox, saved):
    context = firefox("browsingContext.getTree")["contexts"][0]["context"]
    address = (saved("collaborate") / "report.html").as_uri()
    firefox("browsingContext.navigate", context=context, url=address, wait="complete")
    used = firefox(
        "script.evaluate", expression=USE_THE_PAGE, target={"context": context}, awaitPromise=True
    )
    rows = (result_of("collaborate").enrichment["p"] <= 0.5).sum()
    assert used["result"]["value"].endswith(f" of {rows}")
