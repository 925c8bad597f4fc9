name: practice_break
description: A break halfway through each day's practice lets the first half fade.
topic: listening
agent: limited_memory
subjects: 11
vars: {days: 6, half: 1}  # half is the blocks on each side of the break
tasks:
  T1: {discriminate: interval, interval: 100 ms, frequency: 1 kHz}
groups:
  no break: {vars: {break: 0 s}}
  6 min: {vars: {break: 6 min}}
  30 min: {vars: {break: 30 min}}
  2 h: {vars: {break: 2 h}}
  control: {vars: {break: 0 s, days: 0}}
phases:
  - {name: pretest, days: 1, probe: true, blocks: [{task: T1, count: 5}]}
  - name: training
    days: $days
    blocks: [{task: T1, count: $half}, {rest: $break}, {task: T1, count: $half}]
  - {name: posttest, days: 1, probe: true, blocks: [{task: T1, count: 5}]}
contrasts:
  break_undoes:
    question: >-
      Do listeners end with higher thresholds if a break of $($break for more) splits each day's
      practice?
    phase: posttest
    task: T1
    more: {group: 30 min}
    less: {group: no break}
