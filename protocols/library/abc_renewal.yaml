name: abc_renewal
description: A response extinguished in a second context returns in a third.
topic: extinction
# The two test contexts are equally familiar, and neither has held food.
vars: {T: 10 s, gap: {uniform: [60 s, 180 s]}}
agent: rescorla_wagner
subjects: 12
groups:
  ABC: {vars: {tested_in: third}}
  ABB: {vars: {tested_in: second}}
phases:
  - name: training
    context: first
    iti: $gap
    trials:
      - {cues: [A], duration: $T, reward: 1, count: 48}
  - days: 4
    phases:
      - name: extinction
        context: second
        iti: $gap
        trials:
          - {cues: [A], duration: $T, count: 12}
      - name: familiarising
        context: third
        iti: $gap
        trials:
          - {name: no cue, duration: $T, count: 12}
  - name: test
    probe: true
    context: $tested_in
    iti: $gap
    trials:
      - {name: test, cues: [A], duration: $T, count: 12}
contrasts:
  abc_renewal:
    question: >-
      Does an extinguished cue draw more responding in a third context than in the context of its
      extinction?
    phase: test
    more: {group: ABC}
    less: {group: ABB}
    source: Harris et al. 2000
