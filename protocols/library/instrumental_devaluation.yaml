name: instrumental_devaluation
description: In extinction, the response whose food has lost its value is made less than the other.
topic: operant
caution: Long training can abolish it in rats (Adams 1982, unchecked), but five attempts in people failed (de Wit et al. 2018).
vars: {interval: 60 s}
agent: actor_critic
subjects: 12
responses: [left, right]
outcomes:
  pellet: {value: 1}
  sucrose: {value: 1}
groups:
  pellet_devalued: {vars: {pellet_value: 0.1, sucrose_value: 1}}
  sucrose_devalued: {vars: {pellet_value: 1, sucrose_value: 0.1}}
phases:
  - name: training
    days: 4
    schedules:
      left: {vi: $interval, outcome: pellet}
      right: {vi: $interval, outcome: sucrose}
    until: {time: 30 min}
  - {rest: 1 day, revalue: {pellet: $pellet_value, sucrose: $sucrose_value}}
  - name: test
    schedules: {left: extinction, right: extinction}
    until: {time: 10 min}
contrasts:
  devaluation:
    question: >-
      In extinction, does a lever get a smaller share of the presses if its own food has been
      devalued than if the other lever's has?
    measure: share
    response: left
    phase: test
    more: {group: sucrose_devalued}
    less: {group: pellet_devalued}
    source: Colwill & Rescorla 1985
