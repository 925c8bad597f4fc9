name: occasion_setting
description: A cue brings food only if another came shortly before, and draws more responses then.
topic: discrimination
# Only responses during A count. A trace of X that predicts food by itself passes this test too.
vars: {T: 10 s, gap: {uniform: [60 s, 180 s]}}
agent: td
subjects: 12
phases:
  - name: training
    order: shuffled
    until: {trials: 192}
    iti: $gap
    trials:
      - {name: after X, cues: {X: {for: $T}, A: {at: $T + 5 s, for: $T}}, reward: 1}
      - {name: alone, cues: {A: {at: $T + 5 s, for: $T}}}
  - name: test
    probe: true
    order: shuffled
    until: {trials: 24}
    iti: $gap
    trials:
      - {name: after X, cues: {X: {for: $T}, A: {at: $T + 5 s, for: $T}}}
      - {name: alone, cues: {A: {at: $T + 5 s, for: $T}}}
contrasts:
  occasion_setting:
    question: >-
      Does a cue draw more responding after the feature that signals when it will be rewarded than
      by itself?
    phase: test
    between: [$T + 5 s, 2 * $T + 5 s]
    more: {trial_type: after X}
    less: {trial_type: alone}
    source: Ross & Holland 1981
