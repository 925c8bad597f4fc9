name: aab_renewal
description: A response learned and extinguished in one context returns in another.
topic: extinction
caution: Small, and often absent.
# Each day has as long in one context as in the other, so the two are equally familiar.
vars: {T: 10 s, gap: {uniform: [60 s, 180 s]}}
agent: rescorla_wagner
subjects: 12
groups:
  AAB: {vars: {tested_in: second}}
  AAA: {vars: {tested_in: first}}
phases:
  - days: 4
    phases:
      - name: training
        context: first
        iti: $gap
        trials:
          - {cues: [A], duration: $T, reward: 1, count: 12}
      - name: familiarising
        context: second
        iti: $gap
        trials:
          - {name: no cue, duration: $T, count: 12}
  - days: 4
    phases:
      - name: extinction
        context: first
        iti: $gap
        trials:
          - {cues: [A], duration: $T, count: 12}
      - name: exposure
        context: second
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
  aab_renewal:
    question: >-
      After training and extinction in one context, does the cue draw more responding in another
      context than in that one?
    phase: test
    more: {group: AAB}
    less: {group: AAA}
    source: Bouton & Ricker 1994 (unchecked)
