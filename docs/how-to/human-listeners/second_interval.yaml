agent: limited_memory
subjects: 11
seed: 1
vars: {second: 350 ms, days: 6}
tasks:
  T1: {discriminate: interval, interval: 100 ms, frequency: 1 kHz}
  T2: {discriminate: interval, interval: $second, frequency: 1 kHz}
groups:
  blocked: {vars: {order: sequential}}
  interleaved: {vars: {order: interleaved}}
  control: {vars: {order: sequential, days: 0}}
phases:
  - {name: pretest, days: 1, probe: true, blocks: [{task: T1, count: 5}]}
  - name: training
    days: $days
    order: $order
    blocks: [{task: T1, count: 6}, {task: T2, count: 6}]
  - {name: posttest, days: 1, probe: true, blocks: [{task: T1, count: 5}]}
