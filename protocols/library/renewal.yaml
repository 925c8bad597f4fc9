name: renewal
description: A response extinguished in a second context returns in the first.
topic: extinction
# Each day has as long in one context as in the other, so the two are equally familiar.
vars: {T: 10 s, gap: {uniform: [60 s, 180 s]}}
agent: rescorla_wagner
subjects: 24
groups:
  ABA: {vars: {tested_in: first}}
  ABB: {vars: {tested_in: second}}
phases:
  - days: 4
    phases:
      - name: training
        context: first
        iti: $gap
        trials:
          - {cues: [cue], duration: $T, reward: 1, count: 25}
      - name: familiarising
        context: second
        iti: $gap
        trials:
          - {name: no cue, duration: $T, count: 25}
  - days: 4
    phases:
      - name: extinction
        context: second
        iti: $gap
        trials:
          - {cues: [cue], duration: $T, count: 25}
      - name: exposure
        context: first
        iti: $gap
        trials:
          - {name: no cue, duration: $T, count: 25}
  - name: test
    probe: true
    context: $tested_in
    iti: $gap
    trials:
      - {name: test, cues: [cue], duration: $T, count: 20}
contrasts:
  renewal:
    question: >-
      Does an extinguished cue draw more responding back in the context of its training than in the
      context of its extinction?
    phase: test
    more: {group: ABA}
    less: {group: ABB}
    source: Bouton & Bolles 1979
