"""Results as one HTML page that needs no other file."""

import io
import warnings
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import jinja2

from intertrial.analysis.report.command import as_typed
from intertrial.analysis.report.comparison import full_headings
from intertrial.analysis.report.departures import departures
from intertrial.analysis.report.diagrams import diagrams_of
from intertrial.analysis.report.files import save_report
from intertrial.analysis.report.repeating import repetition
from intertrial.analysis.report.scales import kinds_on_one_scale
from intertrial.analysis.report.signals import is_about_signals
from intertrial.analysis.report.view import Picture, View, all_sections, heading
from intertrial.analysis.report.words import in_words
from intertrial.analysis.store import Store
from intertrial.protocols.errors import InputError
from intertrial.protocols.protocol import Resolved
from intertrial.protocols.sources import to_yaml

# Text stays text in SVG, and nothing that differs between runs is written into it.
_MATPLOTLIB: Any = {"svg.fonttype": "none", "svg.hashsalt": "intertrial", "text.usetex": False}
_METADATA = {"svg": {"Date": None, "Creator": None}, "png": {"Software": None}}


_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
)
_TEMPLATES.filters["base64"] = lambda text: b64encode(
    text.encode(errors="backslashreplace")
).decode()


def for_notebook(view: View, store: Store) -> str:
    template = _TEMPLATES.get_template("notebook.html")
    sections, moved = all_sections(view, store), departures(store.record)
    return template.render(heading=heading(store), departures=moved, sections=sections)


def timeline_of(protocol: Resolved) -> Picture:
    from intertrial.analysis.figures.design import draw_design

    caption = "The protocol's timeline."
    phases = protocol.designs[0].conditioning.values()
    if any(kind.cues for phase in phases for kind in phase.trials):
        caption += " A bar is a cue, and a dot a reward: hollow if it is not certain to come there."
    return Picture("timeline", caption, partial(draw_design, protocol), "protocol", wide=True)


def write_report(view: View, store: Store, data: Path | None, folder: Path | None) -> Path:
    from intertrial.analysis.figures.timeline import logged_timeline

    if (folder := folder or store.path) is None:
        raise InputError("report", "these results are in memory. Say where to write, with `out`.")
    record, protocol = store.record.raw, store.record.protocol
    pictures = list(view.pictures(store, data))
    if "agent" in store.swept:
        pictures = kinds_on_one_scale(pictures)
    if data and not any(picture.name == "acquisition" for picture in pictures):
        raise InputError(data, "these results have no acquisition against I/T to lay points over.")
    if protocol:
        pictures += [timeline_of(protocol), *diagrams_of(protocol)]
    if "events" in store and protocol:
        caption = "The start of each phase, as the first subject met it."
        draw, wide = partial(logged_timeline, store), len(protocol.designs[0].running) > 4
        pictures.append(Picture("first-subject", caption, draw, wide=wide))
    files = {f"{p.name}.{kind}": image for p in pictures for kind, image in _images(p).items()}
    over, is_logged = record.get("over", {}), "events" in store and "states" in store
    has_stores = any(picture.name.startswith("stores-") for picture in pictures)
    page = _TEMPLATES.get_template("report.html").render(
        name=record["name"],
        heading=heading(store),
        description=protocol.about("description") if protocol else "",
        caution=protocol.about("caution") if protocol else "",
        sections=all_sections(view, store),
        figures=[(p, b64encode(files[f"{p.name}.svg"]).decode()) for p in pictures],
        missing="log" in record and not (is_logged or has_stores),
        unlogged_signals="signals" not in store and bool(protocol and is_about_signals(protocol)),
        words=in_words(protocol) if protocol else {},
        swept={name: list(map(as_typed, values)) for name, values in over.items()},
        departures=departures(store.record),
        full_headings=full_headings(store),
        repetition=repetition(record),
        protocol_text=to_yaml(record["protocol"]) if "protocol" in record else "",
        record=record,
    )
    try:
        return save_report(folder, page.encode(errors="backslashreplace"), files)
    except OSError as error:
        raise InputError(folder, f"cannot write here: {error.strerror}. Give `--out`.") from None


@contextmanager
def drawn_figure(picture: Picture, size: tuple[float, float] | None = None) -> Iterator[Any]:
    """A picture's figure, to be saved inside the `with`, where the settings for SVG hold."""
    import matplotlib

    from intertrial.analysis.figures.style import SIZE, WIDE, detached_axes, grow_for_legend

    with matplotlib.rc_context(_MATPLOTLIB), warnings.catch_warnings():
        # The browser draws the SVG's text with its own fonts, which have more characters.
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        ax = picture.draw(ax=detached_axes(size or (WIDE if picture.wide else SIZE)))
        grow_for_legend(ax)
        yield ax.figure


def _images(picture: Picture) -> dict[str, bytes]:
    images = {}
    with drawn_figure(picture) as figure:
        for kind, metadata in _METADATA.items():
            figure.savefig(image := io.BytesIO(), format=kind, dpi=200, metadata=metadata)
            images[kind] = image.getvalue()
            figure.set_layout_engine(None)  # One layout serves every format.
    return images
