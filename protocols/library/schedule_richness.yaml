name: schedule_richness
description: Pressing is faster on variable-interval schedules that pay more often.
topic: operant
agent: actor_critic
subjects: 12
groups:
  rich: {vars: {interval: 15 s}}
  medium: {vars: {interval: 60 s}}
  lean: {vars: {interval: 240 s}}
phases:
  - name: pretraining
    schedules: {response: {vi: 15 s}}
    until: {time: 30 min}
  - name: training
    days: 5
    schedules: {response: {vi: $interval}}
    until: {time: 30 min}
contrasts:
  rich_over_medium:
    question: >-
      Does pressing end up faster on a variable interval of $($interval for more) than on one of
      $($interval for less)?
    measure: rate
    last: 2
    more: {group: rich}
    less: {group: medium}
    source: Catania & Reynolds 1968
  medium_over_lean:
    question: >-
      Does pressing end up faster on a variable interval of $($interval for more) than on one of
      $($interval for less)?
    measure: rate
    last: 2
    more: {group: medium}
    less: {group: lean}
    source: Catania & Reynolds 1968
