name: cue_removal
description: Taking a cue from a trained compound costs more than adding one to a trained cue.
topic: discrimination
# The source tests the trained pattern too, and finds that an added cue costs something (unchecked).
vars: {T: 10 s, gap: {uniform: [60 s, 180 s]}}
agent: rescorla_wagner
subjects: 12
groups:
  added: {vars: {trained: [A], tested: [A, B]}}
  removed: {vars: {trained: [A, B], tested: [A]}}
phases:
  - name: training
    iti: $gap
    trials:
      - {name: trained, cues: $trained, duration: $T, reward: 1, count: 48}
  - name: test
    probe: true
    order: shuffled
    until: {trials: 24}
    iti: $gap
    trials:
      - {name: test, cues: $tested, duration: $T}
      - {name: unchanged, cues: $trained, duration: $T}
contrasts:
  cue_removal:
    question: >-
      Is there less responding when a cue is taken from a trained compound than when one is added to
      a trained cue?
    trial_type: test
    more: {group: added}
    less: {group: removed}
    source: Brandon et al. 2000
  addition_costs:
    question: Does a trained cue draw less responding when a new cue is added to it?
    group: added
    more: {trial_type: unchanged}
    less: {trial_type: test}
    source: Brandon et al. 2000 (unchecked)
