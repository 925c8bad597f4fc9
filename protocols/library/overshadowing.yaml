name: overshadowing
description: A cue trained with another gains less than a cue trained alone.
topic: competition
vars: {T: 10 s, gap: {uniform: [60 s, 180 s]}}
agent: rescorla_wagner
subjects: 24
groups:
  compound: {vars: {trained: [A, B]}}
  control: {vars: {trained: [B]}}
phases:
  - name: training
    iti: $gap
    trials:
      - {name: trained, cues: $trained, duration: $T, reward: 1, count: 100}
  - name: test
    probe: true
    iti: $gap
    trials:
      - {name: test, cues: [B], duration: $T, count: 20}
contrasts:
  overshadowing:
    question: >-
      Does a cue draw less responding if it was trained beside another cue than if it was trained
      alone?
    phase: test
    more: {group: control}
    less: {group: compound}
    source: Pavlov 1927
