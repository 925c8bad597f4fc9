"""What a contrast adds to the time of a run."""

from collections.abc import Iterator
from functools import partial
from statistics import median

import yaml
from speed import seconds

import intertrial


def figures() -> Iterator[tuple[str, str]]:
    asking = yaml.safe_load(intertrial.show("blocking"))
    silent = {key: value for key, value in asking.items() if key != "contrasts"}
    runs = [
        partial(intertrial.run, protocol, subjects=100, seed=1, jobs=1)
        for protocol in (asking, silent)
    ]
    ratio = median(seconds(runs[0]) / seconds(runs[1]) for _ in range(9))
    yield "a run with contrasts: times as long as one without", f"{ratio:.2f}"
