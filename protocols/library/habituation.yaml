name: habituation
description: The response to a reward wanes when the reward is repeated quickly.
topic: pre-exposure and attention
associative: false
# The control has as many rewards. Against the first trial, elevation would also fall in a subject
# who merely came to respond between them.
vars: {T: 5 s}
agent: sop
subjects: 12
groups:
  massed: {vars: {I: 10 s}}
  spaced: {vars: {I: 5 min}}
phases:
  - name: repeats
    iti: {uniform: [$I / 2, $I * 3 / 2]}
    trials:
      - {name: reward, duration: $T, reward: {at: 0.1 s}, count: 30}
contrasts:
  habituation:
    question: >-
      Does a repeated reward end up drawing less responding with gaps of about $($I for less) than
      of about $($I for more)?
    last: 10
    more: {group: spaced}
    less: {group: massed}
    source: Thompson & Spencer 1966
