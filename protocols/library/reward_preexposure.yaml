name: reward_preexposure
description: Free food in the context slows the later learning of a cue.
topic: pre-exposure and attention
vars: {T: 10 s, gap: {uniform: [60 s, 180 s]}}
agent: competitive
subjects: 12
groups:
  preexposed: {vars: {p: 1}}
  control: {vars: {p: 0}}
phases:
  - name: preexposure
    iti: $gap
    trials:
      - {name: no cue, duration: $T, reward: $p, count: 60}
  - name: test
    iti: $gap
    trials:
      - {name: test, cues: [A], duration: $T, reward: 1, count: 36}
contrasts:
  reward_preexposure:
    question: >-
      While a cue is being paired with food, does it draw less responding if free food first came in
      that context?
    phase: test
    more: {group: control}
    less: {group: preexposed}
    source: Kamin 1961
