name: overexpectation
description: Two trained cues lose strength when together they bring only the usual food.
topic: competition
vars: {T: 10 s, gap: {uniform: [60 s, 180 s]}}
agent: rescorla_wagner
subjects: 24
groups:
  compound: {vars: {second: [A, B]}}
  control: {vars: {second: [A]}}
phases:
  - name: elements
    order: shuffled
    until: {trials: 200}
    iti: $gap
    trials:
      - {cues: [A], duration: $T, reward: 1}
      - {cues: [B], duration: $T, reward: 1}
  - name: compound
    iti: $gap
    trials:
      - {name: second, cues: $second, duration: $T, reward: 1, count: 100}
  - name: test
    probe: true
    iti: $gap
    trials:
      - {name: test, cues: [A], duration: $T, count: 20}
contrasts:
  overexpectation:
    question: >-
      Does a trained cue draw less responding after it and another trained cue have together brought
      only the usual food?
    phase: test
    more: {group: control}
    less: {group: compound}
    source: Rescorla 1970
