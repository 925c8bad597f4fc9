name: trials_per_day
description: Too little practice in a day never reaches the long-term store.
topic: listening
agent: limited_memory
subjects: 11
vars: {days: 6}
tasks:
  T1: {discriminate: interval, interval: 100 ms, frequency: 1 kHz}
groups:
  60 trials: {vars: {blocks: 1}}
  120 trials: {vars: {blocks: 2}}
  360 trials: {vars: {blocks: 6}}
  900 trials: {vars: {blocks: 15}}
  control: {vars: {blocks: 0}}
phases:
  - {name: pretest, days: 1, probe: true, blocks: [{task: T1, count: 5}]}
  - {name: training, days: $days, blocks: [{task: T1, count: $blocks}]}
  - {name: posttest, days: 1, probe: true, blocks: [{task: T1, count: 5}]}
contrasts:
  too_little:
    question: >-
      Do listeners end with lower thresholds if they practise for $($blocks for less) blocks a day
      than for $($blocks for more)?
    phase: posttest
    task: T1
    more: {group: 60 trials}
    less: {group: 360 trials}
