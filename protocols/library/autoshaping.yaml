name: autoshaping
description: Pigeons learn to find food in the hopper, then to peck a light that signals it, then to stop.
topic: acquisition
variant_of: acquisition  # which has an unpaired group
# T is the light's length, ratio is I/T, p is the chance of food, and prior counts hopper rewards.
vars: {T: 8 s, ratio: 6, p: 1, prior: 30}
agent: competitive
subjects: 24
phases:
  - name: hopper
    background: {every: ($ratio + 1) * $T / $p}
    until: {rewards: $prior}
  - name: training
    iti: &gap {uniform: [$ratio * $T / 2, $ratio * $T * 3 / 2]}
    trials:
      - {name: light, cues: [light], duration: $T, reward: $p}
    until: {rewards: 300}
  - name: extinction
    iti: *gap
    trials:
      - {name: light, cues: [light], duration: $T}
    until: {trials: 150 / $p}
contrasts:
  acquisition:
    question: Does the $T light draw far more pecking at the end of training than at its start?
    phase: training
    more: {last: 20}
    less: {first: 3}
    within: 75%  # Food came as often before, so pecking that food alone arouses rises far less.
    source: Brown & Jenkins 1968
  extinction:
    question: >-
      Does the $T light draw less pecking at the end of extinction than at the end of training?
    last: 20
    more: {phase: training}
    less: {phase: extinction}
    source: Pavlov 1927
