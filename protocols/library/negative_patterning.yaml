name: negative_patterning
description: Two cues each bring food, but not together. The pair comes to draw fewer responses.
topic: discrimination
vars: {T: 10 s, gap: {uniform: [60 s, 180 s]}}
agent: pearce
subjects: 12
phases:
  - name: training
    order: shuffled
    until: {trials: 320}
    iti: $gap
    trials:
      - {cues: [A], duration: $T, reward: 1}
      - {cues: [B], duration: $T, reward: 1}
      - {cues: [A, B], duration: $T, count: 2}
  - name: test
    probe: true
    order: shuffled
    until: {trials: 36}
    iti: $gap
    trials:
      - {cues: [A], duration: $T}
      - {cues: [B], duration: $T}
      - {cues: [A, B], duration: $T}
contrasts:
  negative_patterning:
    question: >-
      When cues bring food alone but not together, does each draw more responding, on average, than
      the pair?
    phase: test
    more: {trial_type: [A, B]}
    less: {trial_type: A+B}
    source: Bellingham et al. 1985
