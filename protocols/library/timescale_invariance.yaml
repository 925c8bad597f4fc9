name: timescale_invariance
description: >-
  Making both the cue and the gap four times as long leaves the pace of acquisition alone.
topic: acquisition
# A theory that ignores time passes too. Read this with `trial_spacing`, which it would fail.
vars: {ratio: 6}
agent: competitive
subjects: 12
groups:
  short: {vars: {T: 8 s}}
  long: {vars: {T: 32 s}}
phases:
  - name: training
    until: {trials: 150}
    iti: {uniform: [$ratio * $T / 2, $ratio * $T * 3 / 2]}
    trials:
      - {cues: [A], duration: $T, reward: 1}
contrasts:
  invariance:
    question: >-
      With I/T held at $ratio, does acquisition take about as many rewards whether the cue lasts $T?
    measure: rewards_to_acquisition
    same: [{group: short}, {group: long}]
    within: 20%
    source: Gibbon et al. 1977
