name: second_order
description: A cue that leads to a trained cue, and never to food, comes to draw responses.
topic: higher order
vars: {T: 10 s, gap: {uniform: [60 s, 180 s]}, serial: {cues: {X: {for: $T}, A: {at: $T, for: $T}}}}
agent: comparator
subjects: 12
groups:
  paired: {vars: {second: [$serial, {name: no cue, duration: $T}]}}
  unpaired: {vars: {second: [{cues: [X], duration: $T}, {cues: [A], duration: $T}]}}
phases:
  - name: training
    iti: $gap
    trials:
      - {cues: [A], duration: $T, reward: 1, count: 48}
  - {name: pairing, order: shuffled, until: {trials: 24}, iti: $gap, trials: $second}
  - name: test
    probe: true
    iti: $gap
    trials:
      - {name: test, cues: [X], duration: $T, count: 12}
contrasts:
  second_order:
    question: >-
      Does a cue that never brought food draw more responding if it led to a trained cue than if
      they came apart?
    phase: test
    more: {group: paired}
    less: {group: unpaired}
    source: Rizley & Rescorla 1972
