name: blocking
description: A cue that already predicts food blocks learning about a cue added to it.
topic: competition
caution: Fifteen experiments failed to find blocking (Maes et al. 2016).
vars: {T: 10 s, gap: {uniform: [60 s, 180 s]}}
agent: rescorla_wagner
subjects: 24
groups:
  blocked: {vars: {first: A}}
  control: {vars: {first: C}}
phases:
  - name: element
    iti: $gap
    trials:
      - {name: element, cues: [$first], duration: $T, reward: 1, count: 100}
  - name: compound
    iti: $gap
    trials:
      - {cues: [A, B], duration: $T, reward: 1, count: 100}
  - name: test
    probe: true
    iti: $gap
    trials:
      - {name: test, cues: [B], duration: $T, count: 20}
contrasts:
  blocking:
    question: >-
      Does a cue draw less responding if it was trained beside a cue that already predicted food?
    phase: test
    more: {group: control}
    less: {group: blocked}
    source: Kamin 1969
