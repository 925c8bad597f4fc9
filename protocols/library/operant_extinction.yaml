name: operant_extinction
description: Pressing dies away once it earns nothing, and goes on where it still earns.
topic: operant
vars: {interval: 30 s}
agent: actor_critic
subjects: 12
groups:
  extinguished: {vars: {later: extinction}}
  maintained: {vars: {later: {vi: $interval}}}
phases:
  - name: training
    days: 3
    schedules: {response: {vi: $interval}}
    until: {time: 30 min}
  - name: test
    days: 4
    schedules: {response: $later}
    until: {time: 30 min}
contrasts:
  extinction:
    question: >-
      Does pressing end up slower where it has stopped earning food than where it still earns it?
    measure: rate
    phase: test
    last: 1
    more: {group: maintained}
    less: {group: extinguished}
    source: Skinner 1938
