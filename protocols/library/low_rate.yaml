name: low_rate
description: Pressing is slower where only a pause earns food (DRL) than on a variable interval that pays no more.
topic: operant
vars: {pause: 5 s, interval: 30 s}
agent: actor_critic
subjects: 12
groups:
  drl: {vars: {schedule: {drl: $pause}}}
  interval: {vars: {schedule: {vi: $interval}}}
phases:
  - name: training
    days: 4
    schedules: {response: $schedule}
    until: {time: 30 min}
contrasts:
  slower:
    question: >-
      Does pressing end up slower where only a pause of $pause earns food than on a variable
      interval of $interval?
    measure: rate
    last: 2
    more: {group: interval}
    less: {group: drl}
    source: Wilson & Keller 1953 (unchecked)
