name: peak_procedure
description: On long unrewarded trials, responding peaks near the usual time of food.
topic: acquisition
vars: {T: 10 s, gap: {uniform: [60 s, 180 s]}}
agent: td
subjects: 24
phases:
  - name: training
    iti: $gap
    trials:
      - {name: food, cues: [A], duration: $T, reward: 1, count: 100}
  - name: peak
    order: shuffled
    until: {trials: 120}
    iti: $gap
    trials:
      - {name: food, cues: [A], duration: $T, reward: 1, count: 3}
      - {name: peak, cues: [A], duration: 3 * $T}
contrasts:
  rises:
    question: >-
      On unrewarded trials, with food due at $T, is there more responding from $($T * 0.7) to $T
      than in the first $($T * 0.3)?
    trial_type: peak
    measure: responses
    more: {between: [$T * 0.7, $T]}
    less: {between: [0 s, $T * 0.3]}
    source: Roberts 1981
  falls:
    question: >-
      On unrewarded trials, with food due at $T, is there more responding from $($T * 0.7) to $T
      than from $($T * 2.7) to $($T * 3)?
    trial_type: peak
    measure: responses
    more: {between: [$T * 0.7, $T]}
    less: {between: [$T * 2.7, $T * 3]}
    source: Roberts 1981
