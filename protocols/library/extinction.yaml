name: extinction
description: After training, food stops. Pecking halves after as many omitted rewards at any I/T.
topic: extinction
vars: {T: 8 s, S: 1, prior: 30}  # food follows one light in S; prior counts hopper rewards
agent: competitive
subjects: 24
groups:
  ratio 1.5: {vars: {ratio: 1.5}}
  ratio 6: {vars: {ratio: 6}}
  ratio 25: {vars: {ratio: 25}}
phases:
  - name: hopper
    background: {every: ($ratio + 1) * $T * $S}
    until: {rewards: $prior}
  - name: training
    iti: &gap {uniform: [$ratio * $T / 2, $ratio * $T * 3 / 2]}
    trials:
      - {name: light, cues: [light], duration: $T, reward: 1 / $S}
    until: {rewards: 400}
  - name: extinction
    iti: *gap
    trials:
      - {name: light, cues: [light], duration: $T}
    until: {trials: 150 * $S}
contrasts:
  invariance:
    question: Does pecking take about as many omitted rewards to extinguish whether I/T is $ratio?
    measure: omitted_to_extinction
    same: [{group: ratio 1.5}, {group: ratio 6}, {group: ratio 25}]
    within: 20%
    source: Gallistel & Gibbon 2000
  declines:
    question: >-
      With an I/T of $ratio, does the light draw less pecking at the end of extinction than at the
      end of training?
    group: ratio 25
    last: 20
    more: {phase: training}
    less: {phase: extinction}
    source: Pavlov 1927
