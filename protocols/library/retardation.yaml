name: retardation
description: A cue that signalled the omission of food is slow to become a signal of food.
topic: inhibition
# Both groups see X as often, and never with food, but only in one does it cancel any.
vars: {T: 10 s, gap: {uniform: [60 s, 180 s]}}
agent: rescorla_wagner
subjects: 12
groups:
  inhibitor: {vars: {paired: X, alone: Y}}
  control: {vars: {paired: Y, alone: X}}
phases:
  - name: inhibition
    order: shuffled
    until: {trials: 144}
    iti: $gap
    trials:
      - {cues: [A], duration: $T, reward: 1}
      - {name: compound, cues: [A, $paired], duration: $T}
      - {name: alone, cues: [$alone], duration: $T}
  - name: test
    iti: $gap
    trials:
      - {name: test, cues: [X], duration: $T, reward: 1, count: 24}
contrasts:
  retardation:
    question: >-
      While a cue is being paired with food, does it draw less responding if it used to signal the
      omission of food than if it was merely unrewarded?
    phase: test
    more: {group: control}
    less: {group: inhibitor}
    source: Rescorla 1969
