name: relative_validity
description: A cue rewarded half the time gains less beside better predictors.
topic: competition
vars: {T: 10 s, gap: {uniform: [60 s, 180 s]}}
agent: rescorla_wagner
subjects: 24
groups:
  correlated: {vars: {p: 1}}
  control: {vars: {p: 1/2}}
phases:
  - name: training
    order: shuffled
    until: {trials: 200}
    iti: $gap
    trials:
      - {cues: [A, X], duration: $T, reward: $p}
      - {cues: [B, X], duration: $T, reward: 1 - $p}
  - name: test
    probe: true
    iti: $gap
    trials:
      - {name: test, cues: [X], duration: $T, count: 20}
contrasts:
  relative_validity:
    question: >-
      Does a partly rewarded cue draw less responding if the cues beside it predicted food better
      than it did?
    phase: test
    more: {group: control}
    less: {group: correlated}
    source: Wagner et al. 1968
