name: two_intervals
description: Two intervals are both learned in turn, and neither is learned when they alternate.
topic: listening
# After Banai, Ortiz, Oppenheimer and Wright (2010). Unlike `interference`, this tests both tasks.
agent: pitch_listener
subjects: 8
vars:
  days: 6
  tests: [{task: T100, count: 5}, {task: T350, count: 5}]
tasks:
  T100: {discriminate: interval, interval: 100 ms, frequency: 1 kHz}
  T350: {discriminate: interval, interval: 350 ms, frequency: 1 kHz}
groups:
  consecutive: {vars: {order: sequential}}
  interleaved: {vars: {order: interleaved}}
  control: {vars: {order: sequential, days: 0}}
phases:
  - {name: pretest, days: 1, probe: true, blocks: $tests}
  - name: training
    days: $days
    order: $order
    blocks: [{task: T100, count: 6}, {task: T350, count: 6}]
  - {name: posttest, days: 1, probe: true, blocks: $tests}
contrasts:
  alternating_prevents_100:
    question: >-
      Do listeners end with higher thresholds on the shorter interval if the intervals alternate in
      practice than if one follows the other?
    phase: posttest
    task: T100
    more: {group: interleaved}
    less: {group: consecutive}
    source: Banai, Ortiz, Oppenheimer and Wright 2010
  alternating_prevents_350:
    question: >-
      Do listeners end with higher thresholds on the longer interval if the intervals alternate in
      practice than if one follows the other?
    phase: posttest
    task: T350
    more: {group: interleaved}
    less: {group: consecutive}
    source: Banai, Ortiz, Oppenheimer and Wright 2010
