name: backward_inhibition
description: A cue that has often followed food lowers responding to another cue.
topic: inhibition
# X starts 15 s after the food, so that it does not overlap with eating.
# The control has as much food, at random times. Food kept away from X would make it inhibit too.
vars: {T: 10 s, gap: {uniform: [60 s, 180 s]}}
agent: sop
subjects: 12
phases:
  - name: backward
    iti: $gap
    trials:
      - {cues: {X: {at: 16 s, for: $T}}, reward: {at: 1 s}, count: 96}
  - &excitor
    name: excitor
    iti: $gap
    trials:
      - {cues: [B], duration: $T, reward: 1, count: 36}
  - &test
    name: test
    probe: true
    iti: $gap
    trials:
      - {name: test, cues: [B, X], duration: $T, count: 12}
groups:
  backward: {}
  random:
    phases:
      - name: random
        background: {every: {exponential: 136 s + $T}}
        iti: $gap
        trials:
          - {cues: {X: {at: 16 s, for: $T}}, count: 96}
      - *excitor
      - *test
contrasts:
  backward_inhibition:
    question: >-
      Does a cue that used to follow food lower responding to a trained cue, compared with one that
      was unrelated to food?
    phase: test
    more: {group: random}
    less: {group: backward}
    source: Moscovitch & LoLordo 1968 (unchecked)
