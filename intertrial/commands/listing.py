"""Names the built-in protocols and the agents."""

from __future__ import annotations

import inspect
import re

from intertrial.flags import Command
from intertrial.protocols.errors import InputError

# Any other topic follows these.
_TOPICS = (
    "studies",
    "acquisition",
    "extinction",
    "competition",
    "inhibition",
    "discrimination",
    "pre-exposure and attention",
    "higher order",
    "operant",
)
_ABOUT = re.compile(r"^(?:description|topic|caution):.*\n(?: .*\n)*", re.MULTILINE)
_CAUTION = "! marks a caution, such as that the effect replicates poorly. `show NAME` has it."
_PARAMETERS = "`show NAME` gives an agent's parameters, with the default and meaning of each."


def _about() -> dict[str, dict[str, str]]:
    """Each protocol's description, topic and caution. Reading all of each would be slow."""
    from intertrial.protocols.sources import built_in
    from intertrial.protocols.syntax.document import as_table, parse, read_text

    about = {}
    for name, path in built_in().items():
        top = as_table(parse("".join(_ABOUT.findall(read_text(path))), path.name), "a protocol")
        about[name] = {k: str(top.get(k, "")).strip() for k in ("description", "topic", "caution")}
    return about


def list_protocols() -> dict[str, str]:
    """Each built-in protocol's name and description."""
    return {name: about["description"] for name, about in _about().items()}


def by_topic() -> dict[str, dict[str, dict[str, str]]]:
    """For each topic, its protocols' descriptions and cautions."""
    topics: dict[str, dict[str, dict[str, str]]] = {topic: {} for topic in _TOPICS}
    for name, about in _about().items():
        topics.setdefault(about["topic"] or "other", {})[name] = about
    return topics


def list_agents() -> dict[str, str]:
    """Each registered model's name and description."""
    from intertrial.agents import registry
    from intertrial.models import registered_model

    def description(name: str) -> str:
        try:
            return (inspect.getdoc(registered_model(name, name)) or "").partition("\n")[0]
        except InputError as error:  # One broken plug-in should not hide the others.
            return str(error.args[1])

    return {name: description(name) for name in registry.names()}


def _list() -> None:
    topics = by_topic()
    width = max(len(name) for protocols in topics.values() for name in protocols)
    for topic, protocols in topics.items():
        print(f"Protocols: {topic}")
        for name, about in protocols.items():
            print(f"{'!' if about['caution'] else ' '} {name:<{width}} {about['description']}")
        print()
    print(f"{_CAUTION}\n\nAgents")
    for name, description in list_agents().items():
        print(f"  {name:<{width}} {description}")
    print(f"\n{_PARAMETERS}")


COMMAND = Command("list", 1, "name the built-in protocols and the agents", {}, _list)
