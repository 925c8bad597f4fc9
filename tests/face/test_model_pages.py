"""Each model page's table of parameters is written from the definitions.

`PYTHONPATH=tests python tests/face/test_model_pages.py` rewrites the tables.
"""

import re

import pytest

from intertrial.agents import registry
from intertrial.agents.base import Agent
from intertrial.agents.learner import parameters_of
from intertrial.agents.salience import SalienceAgent
from intertrial.agents.trial import TrialAgent
from intertrial.commands.show import default_in_words
from support import ROOT

HEAD = "| parameter | default | meaning |\n| --- | --- | --- |\n"
TABLE = re.compile(rf"^{re.escape(HEAD)}(?:\|.*\n)*", re.MULTILINE)
# Any other theory has a page under its own name. `ideal_observer` only turns four switches off.
SHARED_PAGES = {"controls": registry.CONTROLS, "listener": ("limited_memory",)}
ON_SHARED_PAGES = {*registry.CONTROLS, "limited_memory", "ideal_observer"}
PAGES = ["trial-level", *SHARED_PAGES, *(n for n in registry.BUILT_IN if n not in ON_SHARED_PAGES)]
# A variant's table has only what differs from the theory that it builds on.
BUILDS_ON = {
    "window": "competitive",
    "credit": "competitive",
    "anccr_scaled": "anccr",
    "gradual_listener": "limited_memory",
    "pitch_listener": "limited_memory",
}


def rows_of(model):
    for name, declared in parameters_of(model).items():
        notes = {
            "also by cue": declared.per_cue,
            "`fit` frees it": name in model.free,
            "`fit` frees it in extinction": name in model.free_in_extinction,
        }
        note = "; ".join(words for words, holds in notes.items() if holds)
        meaning = f"{declared.about} ({note})" if note else declared.about
        yield f"| `{name}` | {default_in_words(declared)} | {meaning}"


def own_rows(theory):
    """Less those that stand on another page."""
    model = registry.registered(theory)
    base = SalienceAgent if issubclass(model, TrialAgent) else Agent
    if theory in BUILDS_ON:
        base = registry.registered(BUILDS_ON[theory])
    elsewhere = set(rows_of(base))
    rows = dict(zip(parameters_of(model), rows_of(model), strict=True))
    own_first = dict.fromkeys(name for base in model.__mro__ for name in vars(base) if name in rows)
    return [rows[name] for name in own_first if rows[name] not in elsewhere]


def table_for(page):
    if page == "trial-level":
        rows = list(rows_of(SalienceAgent))
    elif len(theories := SHARED_PAGES.get(page, (page,))) == 1:
        rows = own_rows(theories[0])
    else:
        owners = {}
        for theory in theories:
            for row in own_rows(theory):
                owners.setdefault(row, []).append(f"`{theory}`")
        rows = [f"{row} ({', '.join(names)})" for row, names in owners.items()]
    return HEAD + "".join(f"{row} |\n" for row in rows) if rows else ""


def path_of(page):
    return ROOT / "docs" / "models" / f"{page}.md"


@pytest.mark.parametrize("page", PAGES)
def test_a_pages_table_of_parameters_is_what_the_definitions_say(page):
    written = "".join(TABLE.findall(path_of(page).read_text("utf-8")))
    assert written == table_for(page), (
        "Run `PYTHONPATH=tests python tests/face/test_model_pages.py`."
    )


if __name__ == "__main__":
    for page in PAGES:
        text = path_of(page).read_text("utf-8")
        text = TABLE.sub(lambda _, page=page: table_for(page), text)
        path_of(page).write_text(text, "utf-8", newline="\n")
