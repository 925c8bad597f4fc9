name: contingency
description: Food in the cue is not enough. It must come faster there than in the gap.
topic: acquisition
vars: {T: 10 s, gap: {uniform: [60 s, 180 s]}}
agent: competitive
subjects: 24
phases:
  - &training
    name: training
    iti: $gap
    trials:
      - {cues: [A], duration: $T, reward: {every: {exponential: $T}}, count: 100}
  - &test
    name: test
    probe: true
    iti: $gap
    trials:
      - {name: test, cues: [A], duration: $T, count: 20}
groups:
  positive: {}
  truly random:
    phases:
      - <<: *training
        background: {every: {exponential: $T}, during: iti}
      - *test
contrasts:
  contingency:
    question: >-
      Does a cue draw more responding if food came only during it than if food came just as fast
      between trials?
    phase: test
    more: {group: positive}
    less: {group: truly random}
    source: Rescorla 1968
