name: conditioned_inhibition
description: A cue that signals the omission of food lowers responding to another cue.
topic: inhibition
vars: {T: 10 s, gap: {uniform: [60 s, 180 s]}}
agent: rescorla_wagner
subjects: 24
groups:
  inhibition: {vars: {unrewarded: [A, X]}}
  control: {vars: {unrewarded: [X]}}
phases:
  - name: training
    order: shuffled
    until: {trials: 300}
    iti: $gap
    trials:
      - {cues: [A], duration: $T, reward: 1}
      - {cues: [B], duration: $T, reward: 1}
      - {name: unrewarded, cues: $unrewarded, duration: $T}
  - name: test
    probe: true
    iti: $gap
    trials:
      - {name: test, cues: [B, X], duration: $T, count: 20}
contrasts:
  conditioned_inhibition:
    question: >-
      Does a cue that signalled the omission of food lower responding to another trained cue,
      compared with one that was merely unrewarded?
    phase: test
    more: {group: control}
    less: {group: inhibition}
    source: Rescorla 1969
