name: second_order_reversal
description: >-
  A cue shown unrewarded with a trained cue excites after a few trials, and inhibits after many.
topic: higher order
vars: {T: 10 s, gap: {uniform: [60 s, 180 s]}}
agent: comparator
subjects: 12
groups:
  few: {vars: {n: 1, unrewarded: [A, X]}}
  few alone: {vars: {n: 1, unrewarded: [X]}}
  many: {vars: {n: 12, unrewarded: [A, X]}}
  many alone: {vars: {n: 12, unrewarded: [X]}}
phases:
  - name: training
    order: shuffled
    until: {trials: 4 * (20 + $n)}
    iti: $gap
    trials:
      - {cues: [A], duration: $T, reward: 1, count: 12}
      - {cues: [B], duration: $T, reward: 1, count: 8}
      - {name: unrewarded, cues: $unrewarded, duration: $T, count: $n}
  - name: test
    probe: true
    order: shuffled
    until: {trials: 24}
    iti: $gap
    trials:
      - {cues: [X], duration: $T}
      - {cues: [B, X], duration: $T}
contrasts:
  excites:
    question: >-
      Does a cue draw more responding after a few unrewarded trials with a trained cue than after as
      many by itself?
    phase: test
    trial_type: X
    more: {group: few}
    less: {group: few alone}
    source: Yin et al. 1994
  inhibits:
    question: >-
      Does a cue lower responding to another more after many unrewarded trials with a trained cue
      than after as many by itself?
    phase: test
    trial_type: B+X
    more: {group: many alone}
    less: {group: many}
    source: Yin et al. 1994
