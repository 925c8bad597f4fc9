name: two_step
description: Mice pick the port that usually leads to the better side, as rewards and transitions change.
topic: procedures
vars:
  usual: 0.8
  uneven: {criterion: {choice: $good, share: 0.75, fading: 8, then: 20, at_least: 40}}
  even: {criterion: {chance: 0.1, at_least: 40}}
  trials:
    - name: two_step
      steps:
        choose:
          cues: centre_lights
          available: [upper, lower]
          when:
            upper: {to: {left_lit: $upper_to_left, right_lit: 1 - $upper_to_left}}
            lower: {to: {left_lit: 1 - $upper_to_left, right_lit: $upper_to_left}}
        left_lit: {cues: left_light, available: left, when: {left: {to: end, reward: $left}}}
        right_lit: {cues: right_light, available: right, when: {right: {to: end, reward: $right}}}
agent: actor_critic
subjects: 12
responses: [upper, lower, left, right]
groups:
  usual: {}
  chance: {vars: {usual: 0.5}}  # A block ends on a run of good choices, even a guesser's.
phases:
  - until: {time: 90 min}
    phases:
      - &block
        name: left
        vars: {upper_to_left: $usual, left: 0.8, right: 0.2, good: upper}
        iti: 1 s
        available: []
        trials: $trials
        until: $uneven
      - {<<: *block, name: right, vars: {upper_to_left: $usual, left: 0.2, right: 0.8, good: lower}}
      - {<<: *block, name: even, vars: {upper_to_left: $usual, left: 0.4, right: 0.4}, until: $even}
      - {<<: *block, name: swapped right, vars: {upper_to_left: 1 - $usual, left: 0.2, right: 0.8, good: upper}}
      - {<<: *block, name: swapped left, vars: {upper_to_left: 1 - $usual, left: 0.8, right: 0.2, good: lower}}
      - {<<: *block, name: swapped even, vars: {upper_to_left: 1 - $usual, left: 0.4, right: 0.4}, until: $even}
requires:
  choice_first: {each: {cue_on: [left_light, right_light]}, has: {response: [upper, lower]}, within: [0 s, 0 s]}
  one_side: {each: trial_start, has: {cue_on: [left_light, right_light]}, until: trial_end, count: [0, 1]}
  left_only_when_lit: {each: {response: left}, has: {cue_off: left_light}, within: [0 s, 0 s]}
  right_only_when_lit: {each: {response: right}, has: {cue_off: right_light}, within: [0 s, 0 s]}
  ninety_minutes: {each: enter, has: leave, within: [90 min, 90 min]}
contrasts:
  tracking:
    question: >-
      While one side pays better, do mice earn more rewards a trial if a port leads to its usual
      side $($usual * 100% for more) of the time than if it does so $($usual * 100% for less) of the
      time?
    measure: rewards
    phase: [left, right, swapped left, swapped right]
    more: {group: usual}
    less: {group: chance}
    within: 0.02
