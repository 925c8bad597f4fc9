"""Runs the manual's examples, a page at a time, in an empty folder outside the project."""

import re

import pytest

import intertrial
from manual import check_examples, read_blocks
from support import ROOT, mostly_slow, write

PAGES = [*ROOT.glob("*.md"), *sorted(ROOT.glob("docs/**/*.md"))]


@pytest.mark.parametrize(
    "page",
    mostly_slow([p for p in PAGES if any(b.runs for b in read_blocks(p))], ROOT / "README.md"),
    ids=lambda page: page.name,
)
def test_the_examples_print_what_the_page_shows_and_write_their_files(page, monkeypatch):
    monkeypatch.syspath_prepend(".")
    check_examples(page)


@pytest.mark.parametrize(
    ("code", "shown", "complaint"),
    [
        ("print(12.5)", None, "must show what each command prints"),
        ("print(12.5)", "12", "does not print"),
        ("print('a | 1 | no', 'b | 2 | yes', sep='\\n')", "a | ... | yes", "does not print"),
        ("print('a b')", "b\n...\na", "does not print"),
        ("pass", "12", "must show what each command prints"),
        ("lambda figure: figure.savefig('a.png')", None, "did not write a.png"),
    ],
)
def test_an_example_that_is_wrong_or_unchecked_is_caught(code, shown, complaint):
    page = f"```python\n{code}\n```\n"
    if shown:
        page += f"```text\n{shown}\n```\n"
    with pytest.raises(AssertionError, match=complaint):
        check_examples(write("page.md", page))


def test_the_protocol_that_is_too_slow_to_sweep_here_is_valid():
    protocol = intertrial.load(ROOT / "docs/how-to/human-listeners/second_interval.yaml")
    assert list(protocol.groups) == ["blocked", "interleaved", "control"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            titles = re.findall("^#+ (.*)", linked.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]
