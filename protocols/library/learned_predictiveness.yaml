name: learned_predictiveness
description: Cues that have predicted well are quicker to be told apart than cues that have not.
topic: pre-exposure and attention
# The source tests with a new outcome, but here each outcome has its own copy of a theory, and so
# its own attention. This test keeps one: AX+ must be told from BX- by the good predictors, and from
# AY- by the poor ones. A and B enter it equally strong, as do X and Y.
vars: {T: 10 s, gap: {uniform: [60 s, 180 s]}}
agent: le_pelley
subjects: 12
phases:
  - name: training
    order: shuffled
    until: {trials: 160}
    iti: $gap
    trials:
      - {cues: [A, X], duration: $T, reward: 1}
      - {cues: [A, Y], duration: $T, reward: 1}
      - {cues: [B, X], duration: $T, reward: 1}
      - {cues: [B, Y], duration: $T, reward: 1}
      - {cues: [C, X], duration: $T, count: 2}
      - {cues: [C, Y], duration: $T, count: 2}
  - name: test
    order: shuffled
    until: {trials: 96}
    iti: $gap
    trials:
      - {cues: [A, X], duration: $T, reward: 1, count: 2}
      - {cues: [A, Y], duration: $T}
      - {cues: [B, X], duration: $T}
contrasts:
  learned_predictiveness:
    question: >-
      Does an unrewarded compound draw less responding if a formerly good predictor sets it apart
      from the rewarded one than if a poor one does?
    phase: test
    more: {trial_type: A+Y}
    less: {trial_type: B+X}
    source: Le Pelley & McLaren 2003 (unchecked)
