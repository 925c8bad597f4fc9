name: biconditional
description: Every cue is rewarded half the time, and only the pairs tell when.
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
      - {cues: [A, C], duration: $T, reward: 1}
      - {cues: [B, D], duration: $T, reward: 1}
      - {cues: [A, D], duration: $T}
      - {cues: [B, C], duration: $T}
  - name: test
    probe: true
    order: shuffled
    until: {trials: 48}
    iti: $gap
    trials:
      - {cues: [A, C], duration: $T}
      - {cues: [B, D], duration: $T}
      - {cues: [A, D], duration: $T}
      - {cues: [B, C], duration: $T}
contrasts:
  biconditional:
    question: >-
      Do the rewarded pairs of cues draw more responding than the unrewarded pairs, though no cue
      alone predicts food?
    phase: test
    more: {trial_type: [A+C, B+D]}
    less: {trial_type: [A+D, B+C]}
    source: Saavedra 1975
