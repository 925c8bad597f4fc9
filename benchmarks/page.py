"""The page in Chromium: from a key on a slider of `blocking` until its figures are redrawn."""

import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from statistics import median

import psutil
from playwright.sync_api import Page, sync_playwright

MOVES = 7
_REDRAWN = """before => {
  const image = answer.querySelector("img");
  return image.src != before && image.complete && !answer.querySelector(".stale");
}"""


def figures() -> Iterator[tuple[str, str]]:
    """Each move is to a new value, so that nothing comes from the page's memory of past runs."""
    command = [sys.executable, "-m", "intertrial", "serve", "blocking", "--port", "0"]
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server,
        sync_playwright() as playwright,
    ):
        try:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page()
            page.set_default_timeout(300_000)
            page.goto(re.search(r"http\S+", server.stdout.readline())[0])
            page.wait_for_selector("#page[aria-busy=false]")
            moves = [_move(page, psutil.Process(server.pid)) for _ in range(MOVES)]
        finally:
            server.terminate()
    answer, everything, cpu = map(median, zip(*moves, strict=True))
    yield (
        "page: a parameter of `blocking` to its answer and lead figure",
        f"{answer:.2f} s (all its figures {everything:.2f} s; {cpu:.2f} s of CPU in three "
        f"processes; load {os.getloadavg()[0]:.1f})",
    )


def _move(page: Page, server: psutil.Process) -> tuple[float, float, float]:
    def cpu() -> float:
        return sum(sum(process.cpu_times()[:2]) for process in [server, *server.children()])

    before, slider = page.get_attribute("#answer img", "src"), page.get_by_label("alpha, slider")
    slider.focus()
    used, start = cpu(), time.perf_counter()
    page.keyboard.press("ArrowLeft")
    page.wait_for_function(_REDRAWN, arg=before)
    answered = time.perf_counter() - start
    page.wait_for_function("() => page.ariaBusy == 'false'")
    return answered, time.perf_counter() - start, cpu() - used


if __name__ == "__main__":
    for figure in figures():
        print(*figure, sep=": ")
