name: hopper_rate
description: The pace of hopper training does not change how soon the light is acquired.
topic: acquisition
# `spacing` is from one hopper reward to the next in `all`, and `slow` waits four times as long.
# `unpaired` has as many lights and as much food as `all`, unrelated. That control is ours.
vars: {T: 8 s, ratio: 6, spacing: 30 s}
agent: competitive
subjects: 24
phases:
  - &hopper
    name: hopper
    background: {every: $spacing}
    until: {rewards: 30}
  - &training
    name: training
    iti: {uniform: [$ratio * $T / 2, $ratio * $T * 3 / 2]}
    trials:
      - {name: light, cues: [light], duration: $T, reward: 1}
    until: {rewards: 200}
groups:
  all: {}
  slow:
    phases:
      - <<: *hopper
        background: {every: 4 * $spacing}
      - *training
  unpaired:
    phases:
      - *hopper
      - <<: *training
        background: {every: ($ratio + 1) * $T}
        trials:
          - {name: light, cues: [light], duration: $T}
        until: {trials: 200}
contrasts:
  invariance:
    question: >-
      Does the light take about as many rewards to acquire whether hopper rewards came every
      $spacing or every $(4 * $spacing)?
    measure: rewards_to_acquisition
    same: [{group: all}, {group: slow}]
    within: 20%
    source: Gibbon & Balsam 1981 (unchecked)
  acquisition:
    question: >-
      After hopper rewards every $spacing, does a light paired with food end up drawing more
      responding than an unpaired one?
    phase: training
    last: 20
    more: {group: all}
    less: {group: unpaired}
    source: Gibbon & Balsam 1981 (unchecked)
