name: interference
description: Six days of practice on a 100 ms interval, with a second task mixed in or following it.
topic: listening
# The four conditions of Little, Pardo and Wright (2011), and controls who only take the tests.
agent: limited_memory
subjects: 11
vars: {days: 6, second_interval: 350 ms}
tasks:
  T1: {discriminate: interval, interval: 100 ms, frequency: 1 kHz}
  T2: {discriminate: interval, interval: $second_interval, frequency: 1 kHz}
  F: {discriminate: frequency, interval: 100 ms, frequency: 1 kHz}
groups:
  interleaved_F: {vars: {other: F, order: interleaved}}
  interleaved_T2: {vars: {other: T2, order: interleaved}}
  blocked_F: {vars: {other: F, order: sequential}}
  blocked_T2: {vars: {other: T2, order: sequential}}
  control: {vars: {other: F, order: sequential, days: 0}}
phases:
  - {name: pretest, days: 1, probe: true, blocks: [{task: T1, count: 5}]}
  - name: training
    days: $days
    order: $order
    blocks: [{task: T1, count: 6}, {task: $other, count: 6}]
  - {name: posttest, days: 1, probe: true, blocks: [{task: T1, count: 5}]}
contrasts:
  interleaving_interferes:
    question: >-
      Do listeners end with higher thresholds on an interval if practice on another, of
      $second_interval, alternates with it than if it follows?
    phase: posttest
    task: T1
    more: {group: interleaved_T2}
    less: {group: blocked_T2}
    source: Little, Pardo and Wright 2011, Table 1
  blocking_interferes:
    question: >-
      Do listeners end with higher thresholds on an interval if practice on a frequency follows it
      than if it alternates with it?
    phase: posttest
    task: T1
    more: {group: blocked_F}
    less: {group: interleaved_F}
    source: Little, Pardo and Wright 2011, Table 1
