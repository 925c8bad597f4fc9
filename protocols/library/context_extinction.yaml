name: context_extinction
description: A long stay with no food after hopper training makes the light quick to acquire.
topic: acquisition
# `stay` is in hopper rewards omitted. The control waits as long, away from the chamber.
vars: {T: 8 s, ratio: 6, stay: 100}
agent: competitive
subjects: 24
phases:
  - &hopper
    name: hopper
    background: {every: ($ratio + 1) * $T}
    until: {rewards: 30}
  - name: empty chamber
    until: {time: $stay * ($ratio + 1) * $T}
  - &training
    name: training
    iti: {uniform: [$ratio * $T / 2, $ratio * $T * 3 / 2]}
    trials:
      - {name: light, cues: [light], duration: $T, reward: 1}
    until: {rewards: 300}
groups:
  extinguished: {}
  control:
    phases:
      - *hopper
      - rest: $stay * ($ratio + 1) * $T
      - *training
contrasts:
  quicker:
    question: >-
      Is the light acquired in fewer rewards if hopper training is followed by a stay in the chamber
      with no food?
    measure: rewards_to_acquisition
    more: {group: control}
    less: {group: extinguished}
    source: Balsam & Schwartz 1981
