"""What stands in the way of a run, and whose fault it is. These functions run in a worker."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from intertrial.page import stops
from intertrial.page.choices import AS_WRITTEN, Draft, Job
from intertrial.page.controls import for_vars
from intertrial.page.messages import Remark, remark, reworded
from intertrial.page.worker import Kit, stop_if_cancelled
from intertrial.planning.cohort import refuse_passive
from intertrial.planning.contrasts import check_states
from intertrial.planning.run import Plan
from intertrial.protocols.errors import InputError, quoted

MOST_TRIALS = 1_000_000
MOST_WORK = 5_000_000  # in trials of the quickest theories


class Refusal(NamedTuple):
    """Why a job cannot run: the faults of moved `fields`, by key, or else a `cause`."""

    cause: str = ""
    fields: Mapping[str, str] = {}
    is_unsuited: bool = False  # The theory cannot take the design, so it is not shown.
    is_too_large: bool = False


class Options(NamedTuple):
    """What may be chosen for a protocol: each var's stops, and any theory but the `unsuited`."""

    stops: dict[str, list[str]]
    unsuited: dict[str, str]  # with the reason


def refusals(jobs: Iterable[Job], kit: Kit) -> dict[Job, Refusal]:
    return {job: refusal for job in jobs if (refusal := _refusal(job, kit))}


def options(draft: Draft, theories: Iterable[str], kit: Kit) -> Options:
    protocol, unsuited, by_var = draft.read(), {}, {}
    for theory in theories:
        stop_if_cancelled()
        if reason := _unsuited(Job(draft, theory), kit):
            unsuited[theory] = reason
    for control in for_vars(protocol):
        stop_if_cancelled()
        by_var[control.key] = stops.of_var(protocol, control.key, control.usual)
    return Options(by_var, unsuited)


def broken_rules(job: Job, source: str, kit: Kit) -> list[Remark]:
    """The timing rules that `check` would find broken."""
    from intertrial.planning.rules import search_rules

    failures = search_rules(job.request(kit), source or job.draft.file, None).failures
    return [remark(text.replace("\n  ", "\n"), job.draft.file) for text in failures.values()]


def _plan(job: Job, kit: Kit) -> Plan:
    """The job's plan, if `run` and `compare` would both let its theory take the design."""
    plan = Plan(job.request(kit))
    if job.theory != AS_WRITTEN:
        refuse_passive(plan.cohorts)
    check_states(plan.every_question, plan.theories)
    return plan


def _unsuited(job: Job, kit: Kit) -> str:
    try:
        _plan(job, kit)
    except InputError as error:
        if job.theory != AS_WRITTEN:  # Its name is left out, so that like reasons are said once.
            reason = str(error.args[1]).partition(". ")[0].rstrip(".")
            return reason.replace(f"`{job.theory}`", "it")
    return ""


def _runnable(job: Job, kit: Kit) -> Plan | InputError:
    try:
        (plan := _plan(job, kit)).work()
    except InputError as error:
        return error
    for key, text in job.settings:
        if "." not in key and (typed := stops.quantity(text)) and typed.value in plan.base.rounded:
            return InputError(key, f"{quoted(key)} is a count. Give a whole number.")
    return plan


def _refusal(job: Job, kit: Kit) -> Refusal | None:
    if isinstance(outcome := _runnable(job, kit), Plan):
        return _too_large(outcome)
    unmoved = job.without(*job.moved_keys)
    if _unsuited(unmoved, kit):
        return Refusal(is_unsuited=True)
    if isinstance(as_written := _runnable(unmoved, kit), InputError):
        return Refusal(": ".join(as_written.args))
    fields = {}
    while isinstance(outcome, InputError):
        key, next_outcome = _culprit(job, outcome, kit)
        fields[key] = remark(reworded(outcome.args[1]), job.draft.file).text
        job, outcome = job.without(key), next_outcome
    return Refusal(fields=fields)


def _culprit(job: Job, error: InputError, kit: Kit) -> tuple[str, Plan | InputError]:
    """The control that is best put back to end this error, and the outcome without it."""
    outcomes = {key: _runnable(job.without(key), kit) for key in job.moved_keys}

    def doubt(key: str) -> tuple[bool, bool]:
        left = outcomes[key]
        return isinstance(left, InputError), getattr(left, "args", ())[1:] == error.args[1:]

    key = min(outcomes, key=doubt)
    return key, outcomes[key]


def _too_large(plan: Plan) -> Refusal | None:
    trials = sum(c.group.subjects * c.group.designs[0].effort.trials for c in plan.cohorts)
    work = sum(cohort.group.subjects * cohort.cost for cohort in plan.cohorts)
    if trials > MOST_TRIALS:
        size = f"has about {trials:,.0f} trials, and the page's limit is {MOST_TRIALS:,}"
    elif work > MOST_WORK:
        size = f"is the work of {work:,.0f} quick trials, and the page's limit is {MOST_WORK:,}"
    else:
        return None
    return Refusal(f"this run {size}. Its command uses all cores.", is_too_large=True)
