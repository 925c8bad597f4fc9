"""Each subject's sides from its expected counts, where nothing in a design depends on responses."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from intertrial.analysis.contrasts.sides import logs_for
from intertrial.analysis.tables.columns import Schema
from intertrial.analysis.tables.subject import SubjectTables
from intertrial.analysis.tabulate.simulated import tables_for, tables_of
from intertrial.planning.cohort import Cohort
from intertrial.planning.gain import at_standard_gain, pilots_of, strongest_of
from intertrial.planning.lives import Lives
from intertrial.protocols.protocol import Resolved
from intertrial.sim.chamber.expectation import EXPECTED
from intertrial.sim.subject import Record

SAMPLED = "sampled"
_FOR_ONE = 8  # subjects in place of a lone one, who cannot tell how much is left to chance


def basis_of(protocol: Resolved) -> str:
    """Whether a comparison takes expected counts, or must sample responses."""
    return SAMPLED if any(design.depends_on_responses for design in protocol.designs) else EXPECTED


def subjects_tables(
    cohorts: Sequence[Cohort], basis: str
) -> Iterator[tuple[Cohort, int, SubjectTables]]:
    """Simulates one theory's subjects, and gives each one's cohort, number and tables."""
    if basis == SAMPLED:
        for cohort in at_standard_gain(cohorts):
            lives = _lives(cohort, basis)
            for number in range(1, cohort.group.subjects + 1):
                yield cohort, number, tables_of(lives.record(number), cohort.group.design(number))
        return
    cohorts = list(map(_with_enough_subjects, cohorts))
    pilots = [_pilots(cohort) for cohort in cohorts]
    strongest = strongest_of(
        (tables_of(record, cohort.group.design(number)) for number, record in records.items())
        for cohort, records in zip(cohorts, pilots, strict=True)
    )
    for cohort, records in zip(cohorts, pilots, strict=True):
        lives = _lives(cohort, basis, tables_for(cohort.group.designs, frozenset()))
        for number in range(1, cohort.group.subjects + 1):
            record = records.pop(number) if number in records else lives.record(number)
            expected = [each._replace(strongest=strongest) for each in record.expected]
            yield (
                cohort,
                number,
                tables_of(replace(record, expected=expected), cohort.group.design(number)),
            )


def _with_enough_subjects(cohort: Cohort) -> Cohort:
    if cohort.group.subjects > 1:
        return cohort
    subjects = _FOR_ONE + -_FOR_ONE % len(cohort.group.designs)
    return replace(cohort, group=replace(cohort.group, subjects=subjects))


def _pilots(cohort: Cohort) -> dict[int, Record]:
    """They keep their own gaps, as the strongest responding may be that of a whole session."""
    lives = _lives(cohort, EXPECTED)
    return {number: lives.record(number) for number in pilots_of(cohort)}


def _lives(cohort: Cohort, basis: str, sides_from: Schema | None = None) -> Lives:
    logs = (log for design in cohort.group.designs for log in logs_for(design.contrasts.values()))
    return Lives(cohort, frozenset({basis, *logs}), sides_from)
