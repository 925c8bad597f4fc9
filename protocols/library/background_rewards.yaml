name: background_rewards
description: Food also comes between trials, at about a ninth of its rate in the light.
topic: acquisition
# `all` has the design that Kakade and Dayan (2002) show in Figure 2A. They do not give the gap, I.
# `unpaired` has as many lights and as much food, unrelated. That control is ours.
vars: {T: 8 s, I: 150 s, spacing: 75 s}
agent: competitive
subjects: 24
phases:
  - &hopper
    name: hopper
    background: &steady {every: ($I + $T) / ($I / $spacing + 1)}  # as often as in training
    until: {rewards: 30}
  - &training
    name: training
    iti: {uniform: [$I / 2, $I * 3 / 2]}
    background: {every: $spacing, during: iti}
    trials:
      - {name: light, cues: [light], duration: $T, reward: 1}
    until: {rewards: 300}
groups:
  all: {}
  unpaired:
    phases:
      - *hopper
      - <<: *training
        background: *steady
        trials:
          - {name: light, cues: [light], duration: $T}
        until: {trials: 300}
contrasts:
  acquisition:
    question: >-
      With food also coming every $spacing between trials, does a light paired with food end up
      drawing more responding than an unpaired one?
    phase: training
    last: 20
    more: {group: all}
    less: {group: unpaired}
    source: Jenkins et al. 1981 (unchecked)
