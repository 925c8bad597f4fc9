name: sensory_preconditioning
description: Two cues are paired before one is trained. The other then draws responses too.
topic: higher order
vars: {T: 10 s, gap: {uniform: [60 s, 180 s]}, serial: {cues: {X: {for: $T}, A: {at: $T, for: $T}}}}
agent: comparator
subjects: 12
groups:
  paired: {vars: {second: [$serial, {name: no cue, duration: $T}]}}
  unpaired: {vars: {second: [{cues: [X], duration: $T}, {cues: [A], duration: $T}]}}
phases:
  - {name: pairing, order: shuffled, until: {trials: 32}, iti: $gap, trials: $second}
  - name: training
    iti: $gap
    trials:
      - {cues: [A], duration: $T, reward: 1, count: 36}
  - name: test
    probe: true
    iti: $gap
    trials:
      - {name: test, cues: [X], duration: $T, count: 12}
contrasts:
  sensory_preconditioning:
    question: >-
      Does a cue draw more responding if it once led to a cue that was later trained than if they
      came apart?
    phase: test
    more: {group: paired}
    less: {group: unpaired}
    source: Brogden 1939
