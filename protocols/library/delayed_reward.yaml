name: delayed_reward
description: Pressing is learned less well when each reward comes some seconds after the press that earned it.
topic: operant
vars: {interval: 30 s}
agent: actor_critic
subjects: 12
groups:
  immediate: {vars: {delay: 0 s, wait: $interval}}
  delayed: {vars: {delay: 4 s, wait: $interval - 4 s}}
phases:
  - name: training
    days: 4
    schedules: {response: {vi: $wait, delay: $delay}}
    until: {time: 30 min}
contrasts:
  delay:
    question: >-
      Does pressing end up slower if each reward is delayed by $($delay for less) than if it comes
      at once?
    measure: rate
    last: 2
    more: {group: immediate}
    less: {group: delayed}
    source: Dickinson et al. 1992 (unchecked)
