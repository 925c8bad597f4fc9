name: matching
description: On concurrent variable intervals, each response's share follows its share of the rewards.
topic: operant
agent: actor_critic
subjects: 12
responses: [left, right]
groups:
  left_rich: {vars: {left_interval: 20 s, right_interval: 120 s}}
  left_better: {vars: {left_interval: 26 s, right_interval: 52 s}}
  right_better: {vars: {left_interval: 52 s, right_interval: 26 s}}
  right_rich: {vars: {left_interval: 120 s, right_interval: 20 s}}
vars: {delay: 0 s}
phases:
  - name: training
    days: 4
    schedules:
      left: {vi: $left_interval}
      right: {vi: $right_interval}
    changeover_delay: $delay
    until: {time: 30 min}
contrasts:
  follows_reward:
    question: >-
      Does the left side get a larger share of responses when left and right pay about every
      $($left_interval for more) and $($right_interval for more) than every
      $($left_interval for less) and $($right_interval for less)?
    measure: share
    response: left
    last: 2
    more: {group: left_better}
    less: {group: right_better}
    source: Herrnstein 1961
  graded:
    question: >-
      Does the left side get a larger share of responses when left and right pay about every
      $($left_interval for more) and $($right_interval for more) than every
      $($left_interval for less) and $($right_interval for less)?
    measure: share
    response: left
    last: 2
    more: {group: left_rich}
    less: {group: left_better}
    source: Herrnstein 1961
