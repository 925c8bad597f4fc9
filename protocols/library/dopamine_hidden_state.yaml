name: dopamine_hidden_state
description: >-
  A later reward evokes less dopamine when reward is sure, but more when one in ten is omitted.
topic: dopamine
caution: >-
  The paper's abstract says that the two tasks differ. Which way each goes is unchecked against its
  text.
# Odour A alone. The delays, gaps, 1,000 trials and the 600 that are scored follow the authors'
# simulations, cstarkweather/Belief-State-TD-Model on GitHub.
vars:
  total: 1000
  gap: {exponential: 13 s}
  odour: {A: {for: 1 s}}
  soon: [1.2 s, 1.4 s, 1.6 s]
  late: [2.4 s, 2.6 s, 2.8 s]
  trials:
    - {name: 1.2 s, cues: $odour, duration: 3 s, reward: {at: 1.2 s}, count: 5}
    - {name: 1.4 s, cues: $odour, duration: 3 s, reward: {at: 1.4 s}, count: 8}
    - {name: 1.6 s, cues: $odour, duration: 3 s, reward: {at: 1.6 s}, count: 12}
    - {name: 1.8 s, cues: $odour, duration: 3 s, reward: {at: 1.8 s}, count: 16}
    - {name: 2.0 s, cues: $odour, duration: 3 s, reward: {at: 2.0 s}, count: 17}
    - {name: 2.2 s, cues: $odour, duration: 3 s, reward: {at: 2.2 s}, count: 16}
    - {name: 2.4 s, cues: $odour, duration: 3 s, reward: {at: 2.4 s}, count: 12}
    - {name: 2.6 s, cues: $odour, duration: 3 s, reward: {at: 2.6 s}, count: 8}
    - {name: 2.8 s, cues: $odour, duration: 3 s, reward: {at: 2.8 s}, count: 5}
    - {name: omitted, cues: $odour, duration: 3 s, count: $omitted}
agent: belief_td
subjects: 4
groups:
  sure: {vars: {omitted: 0}}
  unsure: {vars: {omitted: 11}}
phases:
  - {name: learning, order: shuffled, iti: $gap, until: {trials: 0.4 * $total}, trials: $trials}
  - {name: trained, order: shuffled, iti: $gap, until: {trials: 0.6 * $total}, trials: $trials}
contrasts:
  falls:
    question: When reward is sure, does a late reward evoke less dopamine than an early one?
    measure: signal
    at: reward
    group: sure
    phase: trained
    more: {trial_type: $soon}
    less: {trial_type: $late}
    source: Starkweather et al. 2017, unchecked
  rises:
    question: >-
      When reward is sometimes omitted, does a late reward evoke more dopamine than an early one?
    measure: signal
    at: reward
    group: unsure
    phase: trained
    more: {trial_type: $late}
    less: {trial_type: $soon}
    source: Starkweather et al. 2017, unchecked
