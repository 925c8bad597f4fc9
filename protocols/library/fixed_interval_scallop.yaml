name: fixed_interval_scallop
description: Within a fixed interval, pressing is slow at first and speeds up as the reward comes due.
topic: operant
vars: {T: 30 s}
agent: td
subjects: 12
phases:
  - name: autoshaping
    iti: 5 s
    trials:
      - {cues: [light], duration: $T, reward: 1, count: 30}
  - name: training
    days: 4
    until: {time: 30 min}
    iti: 5 s
    trials:
      - {cues: [light], duration: 10 * $T, reward: {if: first_response_after, at: $T}}
contrasts:
  scallop:
    question: >-
      On a fixed interval of $T, is there more pressing in its last $($T / 3) than in its first
      $($T / 3)?
    measure: responses
    phase: training
    last: 40
    more: {between: [2 * $T / 3, $T]}
    less: {between: [0 s, $T / 3]}
    source: Ferster & Skinner 1957
