"""Puts a theory in the chamber that a design calls for."""

from functools import partial
from typing import Any

from intertrial.agents.base import Agent
from intertrial.agents.copies import Link, in_copies
from intertrial.agents.traits import traits
from intertrial.protocols.design import Design
from intertrial.protocols.equipment import RESPONSE, USUAL_EQUIPMENT, Equipment
from intertrial.protocols.measures import Traces
from intertrial.sim.chamber.chamber import Chamber
from intertrial.sim.chamber.expectation import EXPECTED
from intertrial.sim.chamber.live import ExpectingChamber, LiveChamber
from intertrial.sim.chamber.responses import Responses
from intertrial.sim.chamber.tracer import Tracer
from intertrial.sim.streams import Streams
from intertrial.sim.theory import Model

_LIVE = {"responses", "consequences", "available"}


def with_outcome_copies(
    model: Model, design: Design | None, real: Equipment = USUAL_EQUIPMENT
) -> Model:
    """A Pavlovian theory is kept in copies, where outcomes or responses differ.

    A real subject has no design, and `real` is what its map says.
    """
    differ = {"outcomes", "responses"} & set(design.needs) if design else real.outcomes_differ
    theory: Any = model
    if not differ or traits(theory).meets_all_outcomes:
        return model
    return in_copies(theory, links_in(design, real), (design or real).responses[0])


def links_in(design: Design | None, real: Equipment = USUAL_EQUIPMENT) -> tuple[Link, ...]:
    phases = design.running.values() if design else ()
    revalued = [getattr(phase, "revalue", {}) for phase in phases]
    return tuple(
        Link(
            str(name),
            str(outcome.elicits),
            (outcome.value, *(values[name] for values in revalued if name in values)),
        )
        for name, outcome in (design.equipment if design else real).outcomes.items()
    )


def chamber_for(
    agent: Agent,
    who: str,
    log: frozenset[str],
    streams: Streams,
    traces: Traces | None,
    design: Design | None,
    gain: float = 1.0,
    equipment: Equipment = USUAL_EQUIPMENT,
) -> Chamber:
    """Responses are made one by one only where something must answer them or tell them apart."""
    equipment = design.equipment if design else equipment
    tracer = Tracer(agent, traces) if traces and "traces" in log else None
    generators = [
        partial(streams.generator, "behaviour" if name == RESPONSE else f"behaviour {name}")
        for name in equipment.responses
    ]
    told_apart = not _LIVE.isdisjoint(design.needs) if design else len(equipment.responses) > 1
    able = traits(type(agent))
    asks_only_rates = EXPECTED in log and log.isdisjoint(("states", "signals", "traces"))
    if (able.acts and not (able.only_chooses and asks_only_rates)) or told_apart:
        if EXPECTED not in log:
            return LiveChamber(agent, who, log, generators, tracer, equipment, gain)
        chamber = ExpectingChamber(agent, who, log, generators, tracer, equipment, gain)
        chamber.responses_matter = bool(design and design.depends_on_responses)
        return chamber
    return Chamber(agent, who, log, Responses(generators[0], gain), tracer, equipment)
