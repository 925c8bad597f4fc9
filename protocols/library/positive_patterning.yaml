name: positive_patterning
description: Two cues bring food only together. The pair comes to draw more than their sum.
topic: discrimination
# The trial `apart` shows A and later B, so its elevation is the sum of theirs.
vars: {T: 10 s, gap: {uniform: [60 s, 180 s]}}
agent: pearce
subjects: 12
phases:
  - name: training
    order: shuffled
    until: {trials: 240}
    iti: $gap
    trials:
      - {cues: [A], duration: $T}
      - {cues: [B], duration: $T}
      - {cues: [A, B], duration: $T, reward: 1, count: 2}
  - name: test
    probe: true
    order: shuffled
    until: {trials: 24}
    iti: $gap
    trials:
      - {name: together, cues: [A, B], duration: $T}
      - {name: apart, cues: {A: {for: $T}, B: {at: 3 * $T, for: $T}}}
contrasts:
  positive_patterning:
    question: >-
      When cues bring food only together, does the pair draw more responding than the sum of its
      cues apart?
    phase: test
    more: {trial_type: together}
    less: {trial_type: apart}
    source: Bellingham et al. 1985
