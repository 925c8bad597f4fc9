name: brief_blocking
description: Blocking after a short compound phase, before learning about the compound levels off.
topic: competition
variant_of: blocking
caution: Fifteen experiments failed to find blocking (Maes et al. 2016).
# `blocking` has 100 trials in each phase, which some theories say is enough to undo the effect.
vars: {T: 10 s, gap: {uniform: [60 s, 180 s]}}
agent: rescorla_wagner
subjects: 12
groups:
  blocked: {vars: {first: A}}
  control: {vars: {first: C}}
phases:
  - name: element
    iti: $gap
    trials:
      - {name: element, cues: [$first], duration: $T, reward: 1, count: 48}
  - name: compound
    iti: $gap
    trials:
      - {cues: [A, B], duration: $T, reward: 1, count: 24}
  - name: test
    probe: true
    iti: $gap
    trials:
      - {name: test, cues: [B], duration: $T, count: 12}
contrasts:
  blocking:
    question: >-
      After only brief compound training, does a cue draw less responding if its partner already
      predicted food?
    phase: test
    more: {group: control}
    less: {group: blocked}
    source: Kamin 1969
