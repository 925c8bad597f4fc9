"""Uses the page as a person would, in Chromium. One server and one browser serve every test."""

import http.client
import os
import re
import shlex
import shutil
import subprocess
import time
import zipfile
from base64 import b64decode
from pathlib import Path
from typing import NamedTuple

import pytest
from playwright.sync_api import expect, sync_playwright

import intertrial
from support import COMMAND, table_bytes, write

pytestmark = pytest.mark.slow
PATIENCE_MS = 120_000
SMALL = """\
name: small
vars: {T: 10 s}
agent: rescorla_wagner
subjects: 4
phases:
  - name: training  # a comment
    iti: 60 s
    trials: [{cues: [A], duration: $T, reward: 1, count: 12}]
contrasts:
  learns: {more: {last: 3}, less: {first: 1}, source: Somebody (1927)}
"""
OWN = """
import os, pathlib, time
import intertrial

class Own(intertrial.TrialAgent):
    does = intertrial.parameter("learn", choices=("learn", "hang", "fail"))

    def start(self):
        print("an agent may print", flush=True)

    def learn(self, present, reward):
        assert self.does != "fail", "it was told to fail"
        while self.does == "hang":
            pathlib.Path(f"hung-{os.getpid()}").touch()
            time.sleep(0.1)
        for cue in present:
            self.value[cue] += 0.3 * (reward - self.value[cue])
"""


class Server(NamedTuple):
    port: int
    folder: Path


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    write(folder / "small.yaml", SMALL)
    write(folder / "own.py", OWN)
    write(folder / "trap.py", "open('sprung', 'w')")
    (folder / "scratch").mkdir()
    with subprocess.Popen(
        [*COMMAND, "serve", "small.yaml", "--port", "0", "--agent", "own:Own"],
        cwd=folder,
        env=os.environ | {"TMPDIR": str(folder / "scratch")},
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            yield Server(int(re.search(r"127.0.0.1:(\d+)", process.stdout.readline())[1]), folder)
        finally:
            process.terminate()
    assert (process.returncode, list((folder / "scratch").iterdir())) == (0, [])


@pytest.fixture(scope="module")
def tab(server):
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page(
            permissions=["clipboard-read", "clipboard-write"]
        )
        page.set_default_timeout(PATIENCE_MS)
        expect.set_options(timeout=PATIENCE_MS)
        address, page.problems = f"http://127.0.0.1:{server.port}/", []
        page.dialogs = []
        own = (address, "data:", "blob:")
        page.on("request", lambda r: r.url.startswith(own) or page.problems.append(r.url))
        page.on("console", lambda m: m.type == "error" and page.problems.append(m.text))
        page.on("pageerror", lambda error: page.problems.append(error))
        page.on("dialog", lambda dialog: (page.dialogs.append(dialog.type), dialog.accept()))
        page.goto(address)
        settled(page)
        page.at_first = page.locator(".card :is(h2, .verdict)").all_inner_texts()
        yield page


@pytest.fixture
def page(tab):
    """The small protocol, as written. Nothing may go wrong in the browser, or leave the server."""
    tab.set_viewport_size({"width": 1280, "height": 800})
    tab.select_option("#entry", "Your file/small")
    tab.click("#reset")
    only(settled(tab), "")
    tab.dialogs.clear()
    yield settled(tab)
    assert tab.problems == [] and "alert" not in tab.dialogs


def settled(page):
    page.wait_for_selector("#page[aria-busy=false]", state="attached")
    return page


def only(page, *theories):
    for theory in theories:
        page.check(f'[data-theory="{theory}"]')
    for box in page.locator("[data-theory]:checked").element_handles():
        if box.get_attribute("data-theory") not in theories:
            box.uncheck()


def field(page, name):
    return page.get_by_label(name, exact=True).first


def enter(page, name, value):
    field(page, name).fill(value)
    assert page.is_visible("#typing") and not page.is_visible("#status")
    page.keyboard.press("Enter")
    assert page.is_visible("#status") and not page.is_visible("#typing")


def figure(page, region):
    return b64decode(page.locator(f"#{region} img").first.get_attribute("src").split(",")[1])


def downloaded(page, text):
    with page.expect_download() as download:
        page.get_by_text(text, exact=True).click()
    download.value.save_as(name := download.value.suggested_filename)
    return Path(name)


def copied(page):
    page.get_by_text("Copy the command").click()
    expect(page.get_by_text("Copied")).to_be_visible()
    return page.evaluate("navigator.clipboard.readText()")


def test_it_opens_on_the_protocol_and_the_agent_of_the_command_line(tab):
    assert tab.at_first == ["rescorla_wagner", "shown", "own:Own", "shown"]


def test_one_screen_holds_the_question_three_answers_and_their_controls(page):
    assert "Somebody (1927)" in page.inner_text("#about")
    offered = page.locator("#entry optgroup option").all_inner_texts()
    assert sorted(offered) == sorted(["small", *intertrial.list_protocols()])
    assert "interference" in page.inner_text("#entry optgroup[label=Listening]")
    page.select_option("#entry", label="blocking")
    expect(page.locator("#keep pre")).to_contain_text("intertrial run blocking --seed")
    enter(page, "subjects", "3")
    only(page, "", "kalman", "pearce")
    printed = " ".join(str(intertrial.run("blocking", subjects=3, seed=1, jobs=1)).split())
    assert settled(page).locator("#detail .lead").first.inner_text() in printed
    page.evaluate("scrollTo(0, 0)")
    parts = ".question, .verdict, .card img, .meaning, [type=range], [data-theory]:checked"
    for part in page.locator(f":is({parts}):visible").all():
        expect(part).to_be_in_viewport(ratio=0.99, timeout=1000)
    boxes = [image.bounding_box() for image in page.locator(".card img").all()]
    assert len(boxes) == 3 and len({(box["y"], round(box["height"])) for box in boxes}) == 1
    for width in (390, 768, 1536):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_what_is_taken_at_once_after_typing_is_what_the_page_goes_on_to_show(page, cli):
    page.fill("#text", SMALL.replace("count: 12", "count: 9"))
    only(page, "mackintosh")
    settled(page).locator(".card [type=range]").first.press("ArrowLeft")
    enter(page, "seed", "0")
    field(settled(page), "T").fill("{uniform: [4 s, 8 s]}")
    assert copied(page).count("--set") == 2
    field(settled(page), "subjects").fill("3")
    zipfile.ZipFile(downloaded(page, "Download the tables")).extractall("page")
    assert len(intertrial.open_results("page").trials) == 3 * 9
    protocol = downloaded(page, "Download the protocol")
    assert "# a comment" in protocol.read_text()
    assert cli(*shlex.split(page.inner_text("#keep pre"))[1:], "--out", "command")[0] == 0
    assert cli("run", protocol, "--out", "file")[0] == 0
    assert table_bytes("page") == table_bytes("command") == table_bytes("file")
    report = downloaded(page, "Download the report").read_text("utf-8")
    assert "learns: " in report and "(not 10 s)" in report
    page.set_input_files("#file", "page/run.json")
    expect(page.locator("#entry")).to_have_value("Opened copies/small")
    assert field(settled(page), "subjects").input_value() == "3"
    assert page.inner_text(".card h2") == "mackintosh"


def test_the_time_course_is_an_edit_that_can_be_undone(page):
    page.fill("#text", text := SMALL.replace("subjects: ", "subjects:\N{NO-BREAK SPACE}"))
    settled(page).click("#bins")
    expect(page.locator("#within img")).to_have_count(1)
    assert page.input_value("#text") == text.replace("contr", "measures: {bins: 1 s}\ncontr")
    page.keyboard.press("ControlOrMeta+z")
    assert page.input_value("#text") == text


def test_a_field_shows_its_error_and_its_slider_follows_a_unit(page):
    enter(page, "T", "5 min")
    slider = settled(page).get_by_label("T, slider")
    assert slider.input_value() == slider.get_attribute("max")
    enter(page, "T", "5")
    assert "needs a unit" in settled(page).inner_text("[data-key=T] .error")
    page.click("[data-key=T] .back")
    assert settled(page).inner_text("#status") == "Up to date."
    assert field(page, "T").input_value() == "10 s"


def test_a_file_that_changes_on_disk_is_followed_but_never_over_an_edit(page, server):
    file = server.folder / "small.yaml"
    write(file, changed := SMALL.replace("count: 12", "count: 5"))
    expect(page.locator("#text")).to_have_value(changed)
    page.fill("#text", edited := changed + "# mine\n")
    write(file, SMALL)
    expect(page.locator("#notice")).to_contain_text("changed on disk")
    assert page.input_value("#text") == edited


def test_the_timeline_and_words_follow_an_edit_and_it_wins_over_a_moved_var(page):
    enter(page, "T", "7 s")
    assert "lasts 7 s" in settled(page).inner_text("#design")
    page.fill("#text", SMALL.replace("10 s", "25 s"))
    expect(page.locator("#design")).to_contain_text("lasts 25 s")
    assert b"A, 25 s" in figure(settled(page), "design")
    assert "--set" not in page.inner_text("#keep")


def test_an_error_is_shown_at_its_line_and_the_edit_survives_a_reload(page):
    enter(page, "alpha", "0.25")
    settled(page).set_viewport_size({"width": 768, "height": 800})
    page.fill("#text", broken := SMALL.replace("iti:", "itti:"))
    assert "Line 7: unknown key itti" in settled(page).inner_text("#problem")
    assert "out of date" in page.inner_text("#answer")
    assert page.inner_text("#keep") == ""
    page.reload()
    assert settled(page).input_value("#text") == broken
    assert page.dialogs == ["beforeunload"]
    assert page.inner_text("#lines mark").strip() == "▶ 7"
    page.click("#to-error")
    mark, bar = (page.locator(part).bounding_box() for part in ("#lines mark", ".bar"))
    assert mark["y"] > bar["y"] + bar["height"]
    assert page.evaluate("document.activeElement.selectionStart") == broken.index("    itti")
    top = page.locator("#text").bounding_box()["y"]
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.insert_text(SMALL)
    assert "agent.alpha=0.25" in settled(page).inner_text("#keep")
    assert page.locator("#text").bounding_box()["y"] == pytest.approx(top, abs=3)


def test_a_failed_run_says_why_and_leaves_the_other_theory(page, server):
    only(page, "", "own:Own")
    command = shlex.split(settled(page).locator("#keep pre").last.inner_text())
    assert command[:3] == ["cd", str(server.folder), "&&"]  # where its module is
    field(page, "does").select_option("fail")
    assert "it was told to fail" in settled(page).inner_text("#answer")
    assert page.locator("#answer .verdict").count() == page.locator("#keep pre").count() == 1


def test_a_long_run_shows_progress_while_edits_are_followed(page):
    enter(page, "subjects", "70000")
    page.wait_for_function("() => document.querySelector('progress')?.value > 0")
    expect(page.locator("#design")).to_contain_text("70,000 subjects")
    page.get_by_role("button", name="Cancel").dblclick(delay=80)
    assert settled(page).inner_text("#status") == "Cancelled. Run again"
    assert "out of date" in page.inner_text("#answer")
    page.reload()
    assert settled(page).inner_text("#status") == "Cancelled. Run again"
    page.get_by_role("button", name="Run again").click()
    page.get_by_role("button", name="Cancel").click()


def test_cancelling_ends_a_run_that_would_never_return(page, server):
    only(page, "own:Own")
    field(page, "does").select_option("hang")
    while not (hung := list(server.folder.glob("hung-*"))):
        expect(page.locator("#status")).to_contain_text("Cancel")
    page.get_by_role("button", name="Cancel").click()
    with pytest.raises(ProcessLookupError):
        for _ in range(PATIENCE_MS // 100):
            os.kill(int(hung[0].name.removeprefix("hung-")), 0)
            time.sleep(0.1)
    field(page, "does").select_option("learn")
    assert settled(page).inner_text("#status") == "Up to date."


def test_a_run_past_the_limit_is_refused_with_its_command(page, server):
    enter(page, "subjects", "100000")
    said = settled(page).inner_text("#answer") + page.inner_text("#keep")
    assert "1,200,000 trials, and the page's limit is 1,000,000" in said
    assert f"intertrial run {server.folder / 'small.yaml'} --subjects 100000 --seed 1" in said


def test_nothing_typed_imports_code_or_reads_a_file(page, server):
    for text, cause in {
        SMALL.replace("rescorla_wagner", "trap:Agent"): "may name only a registered model",
        "small.yaml": "a protocol must be a mapping",
        "!!python/object/apply:trap.x []": "are not allowed",
    }.items():
        page.fill("#text", text)
        assert cause in settled(page).inner_text("#problem")
    page.fill("#text", SMALL)
    settled(page).evaluate(
        "document.querySelector('[data-theory=td]').dataset.theory = 'trap:Agent'"
    )
    page.click('[data-theory="trap:Agent"]')
    assert settled(page).locator("#keep pre").count() == 1
    assert not (server.folder / "sprung").exists()


def test_an_uploaded_file_opens_and_its_names_stay_text(page):
    name = "<img src=x onerror=alert(1)>é"
    text = re.sub(r"small|training|learns|(?<=\[)A|Somebody", f'"{name}"', SMALL)
    Path("a <b>.yaml").write_text(text.replace(" (1927)", ""), "utf-16", newline="\r\n")
    page.set_input_files("#file", "a <b>.yaml")
    expect(page.locator("h1")).to_have_text(name)
    assert f"{name}: shown" in settled(page).inner_text("#detail")
    assert "intertrial run a_b.yaml" in page.inner_text("#keep")
    Path("sheet.yaml").write_bytes(b"PK\x03\x04\0\0")
    page.set_input_files("#file", "sheet.yaml")
    expect(page.locator("#notice")).to_contain_text("not plain text")


def test_a_listening_protocol_shows_thresholds_and_stores(page):
    page.fill(
        "#text",
        "agent: limited_memory\nsubjects: 2\nstaircase: {trials: 30}\nphases: [blocks: [task: T]]\n"
        "tasks: {T: {discriminate: interval, interval: 100 ms, frequency: 1 kHz}}",
    )
    assert "Thresholds on T" in settled(page).inner_text("#answer")
    assert "Thresholds" in page.inner_text("#detail")
    assert "three stores" in page.inner_text("#within")
    assert page.locator("[data-theory=ideal_observer], [data-theory=kalman]").count() == 1


def test_at_a_tablets_width_the_keyboard_reaches_every_control_and_each_has_a_name(page):
    page.set_viewport_size({"width": 768, "height": 1024})
    assert page.evaluate("document.documentElement.scrollWidth") <= 768
    page.locator(".skip a").first.focus()
    page.evaluate("addEventListener('focusin', (event) => event.target.dataset.met = 1)")
    controls = page.locator("#page :is(a, button, input, select, textarea):visible")
    for _ in range(controls.count() + 4):
        page.keyboard.press("Tab")
    unfit = "all => all.filter(c => !c.dataset.met || !(c.labels?.length || c.ariaLabel || c.text"
    assert controls.evaluate_all(unfit + " || c.innerText)).map(c => c.outerHTML)") == []
    slider = page.get_by_label("alpha, slider")
    slider.press("ArrowLeft")
    assert "agent.alpha=" in settled(page).inner_text("#keep")
    expect(slider).to_be_focused()


UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}


def test_other_hosts_and_origins_are_refused_on_the_websocket_too(server):
    def statuses(headers):
        for path, more in (("/", {}), ("/static/page.js", {}), ("/websocket/", UPGRADE)):
            connection = http.client.HTTPConnection("127.0.0.1", server.port)
            connection.request("GET", path, headers=headers | more)
            yield connection.getresponse().status
            connection.close()

    own = f"localhost:{server.port}"
    assert list(statuses({"Host": own, "Origin": f"http://{own}"})) == [200, 200, 101]
    for headers in (
        {"Host": "elsewhere.invalid", "Origin": "http://elsewhere.invalid"},
        {"Host": f"localhost.elsewhere.invalid:{server.port}"},
        {"Origin": "http://elsewhere.invalid"},
        {"Origin": f"http://127.0.0.1:{server.port + 1}"},
        {"Origin": "no_learning"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "iframe"},
    ):
        assert list(statuses(headers)) == [403] * 3, headers
