name: probabilistic_reversal
description: Mice start each trial themselves, and follow the better side as it swaps whenever they have found it.
topic: procedures
variant_of: bandit_reversal
vars:
  high: 0.8
  low: 0.2
  trials:
    - steps:
        start: {cues: centre_light, available: centre, when: {centre: choose}}
        choose:
          cues: side_lights
          available: [left, right]
          when: {left: {to: end, reward: $left}, right: {to: end, reward: $right}}
agent: q_learning
subjects: 12
responses: [centre, left, right]
groups:
  usual: {}
  chance: {vars: {high: 0.5, low: 0.5}}  # A block ends on a run of good choices, even a guesser's.
phases:
  - until: {time: 1 h}
    phases:
      - &block
        name: left_good
        vars: {good: left, left: $high, right: $low}
        iti: 1 s
        available: []
        trials: $trials
        until: {criterion: {choice: $good, share: 0.75, fading: 8, then: {uniform: [5, 15]}}}
      - {<<: *block, name: right_good, vars: {good: right, left: $low, right: $high}}
requires:
  started_by_a_poke: {each: offer, has: {response: centre}, within: [0 s, 0 s]}
  offered_at_once: {each: {step: choose}, has: offer, within: [0 s, 0 s], count: 2}
  an_hour: {each: enter, has: leave, within: [1 h, 1 h]}
contrasts:
  tracking:
    question: >-
      Do mice earn more rewards a trial when the sides' chances of reward swap between
      $($high * 100% for more) and $($low * 100% for more) than when they are
      $($high * 100% for less) and $($low * 100% for less)?
    measure: rewards
    more: {group: usual}
    less: {group: chance}
    within: 0.02
