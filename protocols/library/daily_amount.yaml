name: daily_amount
description: 360 trials a day are enough to learn an interval, but a frequency needs more.
topic: listening
# After Wright and Sabin (2007). The tests' length and the staircase are ours.
agent: pitch_listener
subjects: 8
vars:
  days: 6
  tests: [{task: T, count: 5}, {task: F, count: 5}]
tasks:
  T: {discriminate: interval, interval: 100 ms, frequency: 1 kHz}
  F: {discriminate: frequency, interval: 100 ms, frequency: 1 kHz}
staircase: {min: 0.05%}  # Trained tracks on a frequency would touch the usual floor.
groups:
  interval 360: {vars: {trained: T, blocks: 6}}
  interval 900: {vars: {trained: T, blocks: 15}}
  frequency 360: {vars: {trained: F, blocks: 6}}
  frequency 900: {vars: {trained: F, blocks: 15}}
  control: {vars: {trained: T, blocks: 0}}
phases:
  - {name: pretest, days: 1, probe: true, blocks: $tests}
  - {name: training, days: $days, blocks: [{task: $trained, count: $blocks}]}
  - {name: posttest, days: 1, probe: true, blocks: $tests}
contrasts:
  interval_needs_little:
    question: >-
      Do listeners who practise an interval for $($blocks for less) blocks a day end with lower
      thresholds than those who do not practise?
    phase: posttest
    task: T
    more: {group: control}
    less: {group: interval 360}
    source: Wright and Sabin 2007
  frequency_needs_more:
    question: >-
      Do listeners who practise a frequency for $($blocks for less) blocks a day end with lower
      thresholds than those who do $($blocks for more)?
    phase: posttest
    task: F
    more: {group: frequency 360}
    less: {group: frequency 900}
    source: Wright and Sabin 2007
