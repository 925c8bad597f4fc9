name: context_rewards
description: The more rewards the context has had alone, the slower the light is acquired.
topic: acquisition
variant_of: reward_preexposure
vars: {T: 8 s, ratio: 6}
agent: competitive
subjects: 24
groups:
  N0: {vars: {prior: 0}}
  N2: {vars: {prior: 2}}
  N20: {vars: {prior: 20}}
  N30: {vars: {prior: 30}}
  N200: {vars: {prior: 200}}
  N1200: {vars: {prior: 1200}}
phases:
  - name: hopper
    background: {every: ($ratio + 1) * $T}
    until: {rewards: $prior}
  - name: training
    iti: {uniform: [$ratio * $T / 2, $ratio * $T * 3 / 2]}
    trials:
      - {name: light, cues: [light], duration: $T, reward: 1}
    until: {rewards: 600}
contrasts:
  slower:
    question: >-
      Does the light take more rewards to acquire after $($prior for more) rewards in the context
      alone than after none?
    measure: rewards_to_acquisition
    more: {group: N1200}
    less: {group: N0}
    source: Balsam & Schwartz 1981
