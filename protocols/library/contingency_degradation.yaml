name: contingency_degradation
description: Pressing falls when food also comes free, though each press earns as much as before.
topic: operant
vars: {ratio: 40}
agent: actor_critic
subjects: 12
groups:
  degraded: {vars: {free_every: 10 s}}
  control: {vars: {free_every: 100 days}}
phases:
  - name: pretraining
    schedules: {response: {vi: 15 s}}
    until: {time: 30 min}
  - name: training
    schedules: {response: {vr: $ratio}}
    until: {time: 20 min}
  - name: test
    days: 2
    schedules: {response: {vr: $ratio}}
    background: {every: {exponential: $free_every}}
    until: {time: 20 min}
contrasts:
  degradation:
    question: Is pressing slower if free food also comes about every $($free_every for less)?
    measure: rate
    phase: test
    more: {group: control}
    less: {group: degraded}
    source: Hammond 1980 (unchecked)
