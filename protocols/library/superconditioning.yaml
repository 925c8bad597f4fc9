name: superconditioning
description: A cue rewarded beside an inhibitor gains more than beside a neutral cue.
topic: competition
# Both groups see X as often, and never with food, but only in one does it cancel any.
vars: {T: 10 s, gap: {uniform: [60 s, 180 s]}}
agent: kalman
subjects: 12
groups:
  inhibitor: {vars: {paired: X, alone: Y}}
  control: {vars: {paired: Y, alone: X}}
phases:
  - name: inhibition
    order: shuffled
    until: {trials: 144}
    iti: $gap
    trials:
      - {cues: [A], duration: $T, reward: 1}
      - {name: compound, cues: [A, $paired], duration: $T}
      - {name: alone, cues: [$alone], duration: $T}
  - name: compound
    iti: $gap
    trials:
      - {cues: [B, X], duration: $T, reward: 1, count: 24}
  - name: test
    probe: true
    iti: $gap
    trials:
      - {name: test, cues: [B], duration: $T, count: 12}
contrasts:
  superconditioning:
    question: >-
      Does a cue draw more responding if it was rewarded beside an inhibitor than beside a neutral
      cue?
    phase: test
    more: {group: inhibitor}
    less: {group: control}
    source: Rescorla 1971
