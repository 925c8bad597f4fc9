name: reacquisition
description: An extinguished cue is learned again faster than a new one.
topic: extinction
caution: >-
  It can be slow instead: after long extinction (Bouton 1986), or beside animals that were trained
  and extinguished with another cue (Ricker & Bouton 1996, unchecked).
# The control has the same food and time in the chamber, with no cue.
vars: {T: 10 s, gap: {uniform: [60 s, 180 s]}}
agent: rescorla_wagner
subjects: 12
groups:
  retrained: {vars: {first: [A]}}
  control: {vars: {first: []}}
phases:
  - name: training
    iti: $gap
    trials:
      - {name: first, cues: $first, duration: $T, reward: 1, count: 48}
  - name: extinction
    iti: $gap
    trials:
      - {name: first, cues: $first, duration: $T, count: 120}
  - name: test
    iti: $gap
    trials:
      - {name: test, cues: [A], duration: $T, reward: 1, count: 12}
contrasts:
  reacquisition:
    question: >-
      While it is being paired with food again, does an extinguished cue draw more responding than a
      new cue does?
    phase: test
    more: {group: retrained}
    less: {group: control}
    source: Ricker & Bouton 1996 (unchecked)
  extinguished:
    question: >-
      Does the cue draw less responding at the end of extinction than at the end of its first
      training?
    group: retrained
    last: 12
    more: {phase: training}
    less: {phase: extinction}
    source: Ricker & Bouton 1996 (unchecked)
