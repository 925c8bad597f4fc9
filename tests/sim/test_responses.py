import numpy as np
import pytest

from intertrial.sim.chamber.responses import Responses


@pytest.mark.parametrize("highest", [0.2, 20], ids=["fewer responses than spans", "more"])
def test_responses_drawn_at_the_end_are_those_counted_span_by_span(highest):
    counted, drawn = (Responses(lambda: np.random.default_rng(1)) for _ in range(2))
    edges = np.arange(301) * 500_000
    rates = np.random.default_rng(2).uniform(-highest, highest, 300).clip(0)
    spans, counts = np.column_stack([edges[:-1], edges[1:], rates]), []
    for start, end, rate in spans.tolist():
        counted.spans.extend((start, end, rate))
        counts.append(counted.count_since(start))
    for block in spans.reshape(30, -1):
        drawn.spans.extend(block[:3].tolist())
        drawn.add_spans(block[3:])
    assert sum(counts) > 0
    assert drawn.span_rows().tolist() == spans.tolist()
    assert np.diff(drawn.times().searchsorted(edges, "right")).tolist() == counts
