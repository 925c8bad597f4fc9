name: resurgence
description: An extinguished response returns when the response that replaced it stops paying too.
topic: operant
vars: {interval: 30 s}
agent: actor_critic
subjects: 12
responses: [target, alternative]
groups:
  stopped: {vars: {later: extinction}}
  continued: {vars: {later: {vi: $interval}}}
phases:
  - name: training
    days: 2
    schedules: {target: {vi: $interval}, alternative: extinction}
    until: {time: 30 min}
  - name: replacement
    days: 4
    schedules: {target: extinction, alternative: {vi: $interval}}
    until: {time: 30 min}
  - name: test
    schedules: {target: extinction, alternative: $later}
    until: {time: 20 min}
contrasts:
  resurgence:
    question: >-
      Is an extinguished response made faster if the response that replaced it stops paying than if
      that goes on paying?
    measure: rate
    response: target
    phase: test
    more: {group: stopped}
    less: {group: continued}
    source: Leitenberg et al. 1970 (unchecked)
  returns:
    question: >-
      Once the response that replaced it stops paying, is an extinguished response made faster than
      in the session before?
    measure: rate
    response: target
    group: stopped
    more: {phase: test}
    less: {phase: replacement, last: 1}
    source: Leitenberg et al. 1970 (unchecked)
