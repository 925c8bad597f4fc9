name: yoked_control
description: Pressing that earns food outpaces the pressing of a partner who gets the same food free.
topic: operant
caution: A yoked control can be biased where subjects differ in sensitivity (Church 1964, unchecked).
vars: {interval: 30 s}
agent: actor_critic
subjects: 12
groups:
  master: {}
  yoked: {yoked_to: master}
phases:
  - name: training
    days: 4
    schedules: {response: {vi: $interval}}
    until: {time: 30 min}
contrasts:
  contingency:
    question: >-
      Do animals whose presses earn food end up pressing faster than yoked partners who get the same
      food free?
    measure: rate
    last: 1
    more: {group: master}
    less: {group: yoked}
    source: Rescorla & Skucy 1969 (unchecked)
