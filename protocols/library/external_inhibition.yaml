name: external_inhibition
description: Adding a new cue to a trained one lowers responding.
topic: discrimination
vars: {T: 10 s, gap: {uniform: [60 s, 180 s]}}
agent: pearce
subjects: 12
phases:
  - name: training
    iti: $gap
    trials:
      - {cues: [A], duration: $T, reward: 1, count: 48}
  - name: test
    probe: true
    order: shuffled
    until: {trials: 24}
    iti: $gap
    trials:
      - {cues: [A], duration: $T}
      - {cues: [A, X], duration: $T}
contrasts:
  external_inhibition:
    question: Does a trained cue draw less responding when a new cue comes with it?
    phase: test
    more: {trial_type: A}
    less: {trial_type: A+X}
    source: Pavlov 1927
