"""What the user has chosen on the page, and the runs that it comes to."""

from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field

from intertrial.page.shelf import file_stem
from intertrial.page.worker import Kit
from intertrial.protocols import limits
from intertrial.protocols.errors import InputError
from intertrial.protocols.overrides import Request
from intertrial.protocols.protocol import Resolved, resolve
from intertrial.protocols.syntax.document import parse

AS_WRITTEN = ""  # In place of a theory's name: the protocol's own `agent`.
DEFAULT_SEED = 1
SUBJECTS, SEED = "sample.subjects", "sample.seed"  # No var's name has a dot.
Settings = tuple[tuple[str, str], ...]  # by the names that `--set` takes


class Moved(BaseModel):
    """A control's new value. It lapses once an edit of the text changes the `usual` one."""

    value: str
    usual: str


class Choices(BaseModel):
    """The choices that the browser sends. `values` has the moved controls, by panel and key."""

    name: Annotated[str, AfterValidator(file_stem)]
    text: str
    theories: list[str] = Field(max_length=200)
    values: dict[str, dict[str, Moved]] = {}
    more: bool = False
    cancelled: bool = False


@dataclass(frozen=True)
class Draft:
    """A protocol's text. It is only ever parsed: `load` would take a string for a path."""

    name: str
    text: str

    @property
    def file(self) -> str:
        return f"{self.name}.yaml"

    def read(self) -> Resolved:
        return _read(self)


@lru_cache(maxsize=2)  # A slider leaves the text as it was.
def _read(draft: Draft) -> Resolved:
    if len(draft.text.encode(errors="replace")) > limits.FILE_BYTES:
        raise InputError(draft.file, f"the text is over the limit of {limits.FILE_BYTES:,} bytes.")
    protocol = resolve(parse(draft.text, draft.file), draft.name)
    if protocol.unused:
        raise protocol.unused[0]
    return protocol


@dataclass(frozen=True)
class Job:
    """One call of `run`, and so one command. `changes` says in words what was moved."""

    draft: Draft
    theory: str = AS_WRITTEN
    settings: Settings = ()
    subjects: int | None = None
    seed: int = DEFAULT_SEED
    changes: tuple[str, ...] = field(default=(), compare=False)

    @property
    def moved_keys(self) -> list[str]:
        """The keys of the moved controls whose values a protocol may refuse."""
        keys = [key for key, _ in self.settings]
        return keys if self.subjects is None else [*keys, SUBJECTS]

    def without(self, *keys: str) -> "Job":
        """The same job with these controls put back."""
        settings = tuple(setting for setting in self.settings if setting[0] not in keys)
        subjects = None if SUBJECTS in keys else self.subjects
        return replace(self, settings=settings, subjects=subjects)

    def request(self, kit: Kit) -> Request:
        agent = kit.models.get(self.theory, self.theory) or None
        return Request(self.draft.read(), agent, dict(self.settings), {}, self.subjects, self.seed)

    def file(self, ending: str) -> str:
        """The name of one of its downloads."""
        theory = self.theory and "-" + file_stem(self.theory.replace(".", "_").replace("/", "_"))
        return f"{self.draft.name}{theory}{ending}"
