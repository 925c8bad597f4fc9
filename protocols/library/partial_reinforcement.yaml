name: partial_reinforcement
description: Food follows one light in S. Acquisition takes more trials but as many rewards.
topic: acquisition
vars: {T: 8 s, ratio: 6}
agent: competitive
subjects: 24
groups:
  S1: {vars: {S: 1}}
  S2: {vars: {S: 2}}
  S4: {vars: {S: 4}}
  S10: {vars: {S: 10}}
phases:
  - name: hopper
    background: {every: ($ratio + 1) * $T * $S}
    until: {rewards: 30}
  - name: training
    iti: {uniform: [$ratio * $T / 2, $ratio * $T * 3 / 2]}
    trials:
      - {name: light, cues: [light], duration: $T, reward: 1 / $S}
    until: {rewards: 250}
contrasts:
  more_trials:
    question: >-
      Does acquisition take more trials if $(100% / $S for more) of lights bring food than if
      $(100% / $S for less) do?
    measure: trials_to_acquisition
    more: {group: S4}
    less: {group: S1}
    source: Wagner et al. 1967
  same_rewards:
    question: Does acquisition take about as many rewards whether $(100% / $S) of lights bring food?
    measure: rewards_to_acquisition
    same: [{group: S1}, {group: S4}]
    within: 20%
    source: Gallistel & Gibbon 2000
