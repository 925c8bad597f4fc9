name: devaluation
description: Responding to a cue falls once its food has lost its value, with no further pairing of the two.
topic: acquisition
vars: {T: 10 s, gap: {uniform: [60 s, 180 s]}}
agent: sop
subjects: 12
outcomes:
  pellet: {value: 1}
  sucrose: {value: 1}
groups:
  pellet_devalued: {vars: {pellet_value: 0.1, sucrose_value: 1}}
  sucrose_devalued: {vars: {pellet_value: 1, sucrose_value: 0.1}}
phases:
  - name: training
    order: shuffled
    iti: $gap
    trials:
      - {cues: [A], duration: $T, reward: {outcome: pellet}, count: 48}
      - {cues: [B], duration: $T, reward: {outcome: sucrose}, count: 48}
  - {rest: 1 day, revalue: {pellet: $pellet_value, sucrose: $sucrose_value}}
  - name: test
    probe: true
    order: shuffled
    iti: $gap
    trials:
      - {cues: [A], duration: $T, count: 12}
      - {cues: [B], duration: $T, count: 12}
contrasts:
  devaluation:
    question: >-
      Does a cue draw less responding if its own food has been devalued than if another food has?
    phase: test
    trial_type: A
    more: {group: sucrose_devalued}
    less: {group: pellet_devalued}
    source: Holland & Rescorla 1975 (unchecked)
  specific:
    question: >-
      In the same animals, does the cue for a devalued food draw less responding than the cue for
      another food?
    phase: test
    group: pellet_devalued
    more: {trial_type: B}
    less: {trial_type: A}
    source: Colwill & Motzkin 1994
