name: dopamine_random_rewards
description: Dopamine at an unsignalled reward grows with experience, and with the wait for it.
topic: dopamine
# The authors' tests 1 and 2. `anccr` shows both only at their values: alpha 0.02, k 1,
# threshold 0.6, t_ratio 1.2 and minimum_rate 0.001. These contrasts take every reward, where
# `reproduce dopamine` leaves out those that are close to another.
agent: anccr
subjects: 4
phases:
  - {name: random, days: 7, background: {every: {exponential: 12 s}}, until: {rewards: 100}}
contrasts:
  grows:
    question: Does the dopamine at an unsignalled reward grow with the number of rewards so far?
    more: {measure: signal, at: reward, against: number}
    less: 0
    source: Jeong et al. 2022
  wait:
    question: Does the dopamine at an unsignalled reward grow with the time since the last one?
    more: {measure: signal, at: reward, against: interval}
    less: 0
    source: Jeong et al. 2022
