name: odour_go_no_go
description: Mice learn to lick after the odour that brings water, and not after the one that brings a puff of air.
topic: procedures
vars:
  days: 3
  max_run: 150  # As many as a session has. Set it to 3 for the variant.
agent: actor_critic
subjects: 12
responses: [lick]
outcomes: {water: {value: 1}, puff: {value: -1}}
phases:
  - name: training
    days: $days
    iti: 3 s
    order: random
    max_run: $max_run
    until: {trials: 150, time: 1 h}
    trials:
      - name: go
        steps: &steps
          quiet: {for: 1.5 s, when: {lick: quiet}}
          wait: {for: 4 s}
          odour: {cues: odour_1, for: 1 s}
          pause: {for: 1 s}
          answer: {for: 1 s, reward: {outcome: water, if: response}}
      - name: no_go
        steps:
          <<: *steps
          odour: {cues: odour_2, for: 1 s}
          answer: {for: 1 s, reward: {outcome: puff, if: response}}
requires:
  # The lick that last restarted the wait comes exactly 5.5 s before the odour.
  quiet_first: {each: cue_on, has: response, within: [-5.499999 s, -4 s], count: 0}
  water_after_its_odour: {each: {reward: water}, has: {cue_on: odour_1}, within: [-3 s, -3 s]}
  puff_after_its_odour: {each: {reward: puff}, has: {cue_on: odour_2}, within: [-3 s, -3 s]}
  only_after_a_lick: {each: reward, has: response, within: [-1 s, 0 s]}
contrasts:
  discrimination:  # A trial has an outcome just when the mouse answers.
    question: >-
      By the end of training, do mice lick on more trials after the odour for water than after the
      odour for a puff of air?
    measure: rewards
    via: answer
    last: 50
    more: {trial_type: go}
    less: {trial_type: no_go}
