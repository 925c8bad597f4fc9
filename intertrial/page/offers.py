"""The theories that the page lists for a protocol."""

from contextlib import suppress
from functools import cache
from typing import NamedTuple

from intertrial.agents import registry
from intertrial.agents.learner import parameters_of
from intertrial.agents.theories.no_learning import NoLearning
from intertrial.agents.traits import traits
from intertrial.models import name_of, registered_model
from intertrial.page.choices import AS_WRITTEN
from intertrial.page.controls import Control, for_parameters
from intertrial.page.worker import Kit
from intertrial.protocols.agent import NAMING
from intertrial.protocols.errors import InputError, nearest, quoted
from intertrial.protocols.protocol import Resolved, agent_of, groups_of
from intertrial.protocols.syntax.document import Table, node, place_of
from intertrial.sim.theory import Model


class Offer(NamedTuple):
    """A theory that can be ticked. One that `is_written` is the protocol's own."""

    label: str
    about: str
    parameters: list[Control]
    is_control: bool = False
    is_written: bool = False

    @property
    def panel(self) -> str:
        """What the browser keeps its moved values under."""
        return f"theory {self.label}"


def offers_for(protocol: Resolved, kit: Kit) -> dict[str, Offer]:
    """The protocol's own theory, the user's, and then every one of the same paradigm."""
    used = {name_of(design.agent.model): design.agent for design in protocol.designs}
    models, written, offers = {**kit.models, **_registered()}, agent_of(protocol.document), {}
    if "" in used:
        _refuse_unknown_keys(written, list(models.values()))
    # A model named by its path runs only as the user's own, from the command line.
    if not {"", *(name for name in kit.models if ":" in name)} & set(used):
        first, *others = (registered_model(name, agent.place) for name, agent in used.items())
        offer = _offer(" and ".join(used), first, written, protocol)._replace(is_written=True)
        offers[AS_WRITTEN] = offer._replace(about="", parameters=[]) if others else offer
    # `--agent` keeps the protocol's parameters only where it names no other model.
    written_model = name_of(str(written.get("model", "")))
    for name, model in models.items():
        is_written = [name] == list(used)
        if traits(model).paradigm == protocol.paradigm and not (is_written and offers.get("")):
            kept = written if written_model in ("", name) else node({}, written.place)
            offers[name] = _offer(name, model, kept, protocol)._replace(is_written=is_written)
    return offers


@cache
def _registered() -> dict[str, Model]:
    models = {}
    for name in registry.names():
        with suppress(InputError):  # One broken plug-in should not hide the others.
            models[name] = registered_model(name, name)
    return models


def _refuse_unknown_keys(agent: Table, models: list[Model]) -> None:
    """With no model named, a key is a mistake only if no theory has it."""
    known = [*NAMING, *(name for model in models for name in parameters_of(model))]
    for key in agent:
        if (name := key.partition(".")[0]) not in known:
            near = nearest(name, known)
            remedy = f"Did you mean `{near}`?" if near else "No theory has such a parameter."
            raise InputError(place_of(key), f"unknown key {quoted(name)} in `agent`. {remedy}")


def _offer(label: str, model: Model, written: Table, protocol: Resolved) -> Offer:
    about = (model.__doc__ or "").strip().partition("\n")[0]
    controls = for_parameters(model, written)
    if written:  # What every group sets for itself cannot be moved.
        agents = [agent_of(group) for group in groups_of(protocol.document).values()]
        controls = [c for c in controls if not all(c.name in agent for agent in agents)]
    return Offer(label, about, controls, traits(model).is_control or model is NoLearning)
