name: second_task_delay
description: How long after interval practice does a frequency task still undo it?
topic: listening
agent: limited_memory
subjects: 11
vars: {days: 6}
tasks:
  T1: {discriminate: interval, interval: 100 ms, frequency: 1 kHz}
  F: {discriminate: frequency, interval: 100 ms, frequency: 1 kHz}
groups:
  no delay: {vars: {delay: 0 s}}
  30 min: {vars: {delay: 30 min}}
  4 h: {vars: {delay: 4 h}}
  control: {vars: {delay: 0 s, days: 0}}
phases:
  - {name: pretest, days: 1, probe: true, blocks: [{task: T1, count: 5}]}
  - name: training
    days: $days
    blocks: [{task: T1, count: 6}, {rest: $delay}, {task: F, count: 6}]
  - {name: posttest, days: 1, probe: true, blocks: [{task: T1, count: 5}]}
contrasts:
  delay_protects:
    question: >-
      Do listeners end with lower interval thresholds if a frequency task follows their practice by
      $($delay for less) than if it follows at once?
    phase: posttest
    task: T1
    more: {group: no delay}
    less: {group: 4 h}
