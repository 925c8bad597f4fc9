name: retrieval_extinction
description: One reminder trial an hour before extinction lessens the later recovery.
topic: extinction
caution: >-
  It failed to replicate in people (Chalkia et al. 2020) and in rats (Luyten & Beckers 2017,
  unchecked).
vars: {T: 10 s, gap: {uniform: [60 s, 180 s]}}
agent: latent_cause
subjects: 12
groups:
  reminded: {vars: {reminder: [A], trials: 47}}
  control: {vars: {reminder: [], trials: 48}}
phases:
  - name: training
    iti: $gap
    trials:
      - {cues: [A], duration: $T, reward: 1, count: 24}
  - {name: night, rest: 1 day}
  - name: reminder
    iti: $gap
    trials:
      - {name: reminder, cues: $reminder, duration: $T}
  - {name: pause, rest: 1 h}
  - name: extinction
    iti: $gap
    trials:
      - {cues: [A], duration: $T, count: $trials}
  - {name: month, rest: 30 days}
  - name: test
    probe: true
    iti: $gap
    trials:
      - {name: test, cues: [A], duration: $T, count: 12}
contrasts:
  retrieval_extinction:
    question: >-
      Long after extinction, does a cue draw less responding if a reminder trial came shortly before
      extinction?
    phase: test
    more: {group: control}
    less: {group: reminded}
    source: Monfils et al. 2009
