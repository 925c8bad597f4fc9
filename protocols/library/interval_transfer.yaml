name: interval_transfer
description: Learning a 100 ms interval carries over to another frequency, and not to other intervals.
topic: listening
# After Wright, Buonomano, Mahncke and Merzenich (1997). Their hour a day is taken as 900 trials.
agent: pitch_listener
subjects: 8
vars:
  days: 10
  tests:
    - {task: T100, count: 5}
    - {task: T100_high, count: 5}
    - {task: T50, count: 5}
    - {task: T200, count: 5}
    - {task: T500, count: 5}
tasks:
  T100: {discriminate: interval, interval: 100 ms, frequency: 1 kHz}
  T100_high: {discriminate: interval, interval: 100 ms, frequency: 4 kHz}
  T50: {discriminate: interval, interval: 50 ms, frequency: 1 kHz}
  T200: {discriminate: interval, interval: 200 ms, frequency: 1 kHz}
  T500: {discriminate: interval, interval: 500 ms, frequency: 1 kHz}
groups:
  trained: {}
  control: {vars: {days: 0}}
phases:
  - {name: pretest, days: 1, probe: true, blocks: $tests}
  - {name: training, days: $days, blocks: [{task: T100, count: 15}]}
  - {name: posttest, days: 1, probe: true, blocks: $tests}
contrasts:
  learning:
    question: >-
      Do listeners who practise an interval end with lower thresholds on it than those who do not
      practise?
    phase: posttest
    task: T100
    more: {group: control}
    less: {group: trained}
    source: Wright, Buonomano, Mahncke and Merzenich 1997
  transfer_across_frequency:
    question: >-
      Do listeners who practise an interval end with lower thresholds on it at an untrained
      frequency than those who do not practise?
    phase: posttest
    task: T100_high
    more: {group: control}
    less: {group: trained}
    source: Wright, Buonomano, Mahncke and Merzenich 1997
