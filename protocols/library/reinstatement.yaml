name: reinstatement
description: A few free rewards bring back an extinguished response.
topic: extinction
# Elevation leaves out responding to the context, which the free rewards raise too. Every group
# spends as long in each context, and `elsewhere` has its free food in the one that is not tested.
vars: {T: 10 s, gap: {uniform: [60 s, 180 s]}}
agent: rescorla_wagner
subjects: 12
groups:
  reinstated: {vars: {p: 1, fed_in: chamber, unfed_in: other}}
  control: {vars: {p: 0, fed_in: chamber, unfed_in: other}}
  elsewhere: {vars: {p: 1, fed_in: other, unfed_in: chamber}}
phases:
  - name: training
    iti: $gap
    trials:
      - {cues: [A], duration: $T, reward: 1, count: 48}
  - name: extinction
    iti: $gap
    trials:
      - {cues: [A], duration: $T, count: 48}
  - name: exposure
    context: $unfed_in
    iti: $gap
    trials:
      - {name: no cue, duration: $T, count: 8}
  - name: free food
    context: $fed_in
    iti: $gap
    trials:
      - {name: no cue, duration: $T, reward: $p, count: 8}
  - name: test
    probe: true
    iti: $gap
    trials:
      - {name: test, cues: [A], duration: $T, count: 12}
contrasts:
  reinstatement:
    question: Does an extinguished cue draw more responding after a few free rewards?
    phase: test
    more: {group: reinstated}
    less: {group: control}
    source: Rescorla & Heth 1975
  context_specific:
    question: >-
      Does an extinguished cue draw more responding if the free rewards came in the test context
      than if they came elsewhere?
    phase: test
    more: {group: reinstated}
    less: {group: elsewhere}
    source: Bouton & Bolles 1979 (unchecked)
