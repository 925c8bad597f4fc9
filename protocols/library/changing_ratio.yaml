name: changing_ratio
description: Do birds used to quick changes of I/T adapt faster? Kakade and Dayan propose this test.
topic: extinction
caution: This is a prediction, and not a published finding.
prediction: true
vars: {T: 10 s, gap: {uniform: [60 s, 180 s]}}
agent: competitive
subjects: 24
groups:
  quick: {vars: {run: 10}}
  slow: {vars: {run: 160}}
phases:
  - name: changing
    until: {trials: 320}
    iti: $gap
    trials:
      - {name: light, cues: [light], duration: $T / 2, reward: 1, count: $run}
      - {name: light, cues: [light], duration: $T * 2, reward: 1, count: $run}
  - name: steady
    iti: $gap
    trials:
      - {cues: [light], duration: $T, reward: 1, count: 60}
  - name: extinction
    iti: $gap
    trials:
      - {cues: [light], duration: $T, count: 150}
contrasts:
  sooner:
    question: >-
      Does pecking extinguish after fewer omitted rewards if the light's length used to change every
      $($run for less) trials than every $($run for more) trials?
    measure: omitted_to_extinction
    more: {group: slow}
    less: {group: quick}
    source: Kakade & Dayan 2002
