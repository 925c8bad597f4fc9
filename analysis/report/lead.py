"""The figure that a run's results lead with."""

from intertrial.analysis.report import anova, answers
from intertrial.analysis.report.view import Picture
from intertrial.analysis.store import Store


def lead_picture(store: Store) -> Picture | None:
    """The figure that the design's field would draw. Its `draw` takes one Axes."""
    for table, pictures in (("contrasts", answers.pictures), ("anova", anova.pictures)):
        if table in store and (first := next(pictures(store), None)):
            return first._replace(name="lead", part="answer", wide=False)
    return None
