"""What the rate theories share: they peck so many times a trial, whatever its length."""

from intertrial.agents.base import Agent, Scene
from intertrial.agents.learner import parameter


class Pigeon(Agent):
    """Times each cue, because a rate in pecks per second would not be time-scale invariant."""

    pecks: float = parameter(20.0, low=0, about="pecks a trial when responding is at full strength")
    needs_context = True
    time_scale_invariant = True

    def _set_up(self) -> None:
        self._cues: tuple[str, ...] = ()
        self._onsets: dict[str, float] = {}
        self._showings: dict[str, int] = {}
        self._mean_length: dict[str, float] = {}

    def sense(self, scene: Scene) -> None:
        onsets, earlier, cues = self._onsets, self._cues, scene.cues
        self._cues = cues
        for cue in earlier:
            if cue not in cues and (length := self.now - onsets[cue]) and self.learning:
                count = self._showings[cue] = self._showings.get(cue, 0) + 1
                mean = self._mean_length.get(cue, length)
                self._mean_length[cue] = mean + (length - mean) / count
        for cue in cues:
            if cue not in earlier:
                onsets[cue] = self.now

    def _length(self, cue: str) -> float:
        """The cue's usual length, or during its first showing its length so far."""
        return self._mean_length.get(cue) or self.now - self._onsets[cue]
