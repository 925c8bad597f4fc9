name: summation
description: Two cues trained apart draw more responses together than either does alone.
topic: discrimination
caution: Often absent in pigeons' autoshaping with visual cues (Aydin & Pearce 1995, unchecked).
# Any two cues may stir more than one. C is as familiar as B, and never rewarded. It is our control.
vars: {T: 10 s, gap: {uniform: [60 s, 180 s]}}
agent: rescorla_wagner
subjects: 12
phases:
  - name: training
    order: shuffled
    until: {trials: 144}
    iti: $gap
    trials:
      - {cues: [A], duration: $T, reward: 1}
      - {cues: [B], duration: $T, reward: 1}
      - {cues: [C], duration: $T}
  - name: test
    probe: true
    order: shuffled
    until: {trials: 48}
    iti: $gap
    trials:
      - {cues: [A], duration: $T}
      - {cues: [B], duration: $T}
      - {cues: [A, B], duration: $T}
      - {cues: [A, C], duration: $T}
contrasts:
  summation:
    question: >-
      Do cues that were trained apart draw more responding together than each does alone, on
      average?
    phase: test
    more: {trial_type: A+B}
    less: {trial_type: [A, B]}
    source: Kehoe 1986 (unchecked)
  both_trained:
    question: >-
      Does a trained cue draw more responding beside another trained cue than beside one that was
      never rewarded?
    phase: test
    more: {trial_type: A+B}
    less: {trial_type: A+C}
    source: Kehoe 1986 (unchecked)
