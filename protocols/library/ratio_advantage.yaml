name: ratio_advantage
description: Pressing is faster on a ratio schedule than on an interval schedule that pays at least as often.
topic: operant
vars: {ratio: 35, interval: 15 s}
agent: actor_critic
subjects: 12
groups:
  ratio: {vars: {schedule: {vr: $ratio}}}
  interval: {vars: {schedule: {vi: $interval}}}
phases:
  - name: pretraining
    schedules: {response: {vi: 15 s}}
    until: {time: 30 min}
  - name: training
    days: 3
    schedules: {response: $schedule}
    until: {time: 30 min}
contrasts:
  faster:
    question: >-
      Does pressing end up faster on a variable ratio of $ratio than on a variable interval of
      $interval?
    measure: rate
    last: 2
    more: {group: ratio}
    less: {group: interval}
    source: Catania et al. 1977 (unchecked)
