name: temporal_bisection
description: Rats press one lever after a short tone and another after a long one, and divide those in between.
topic: procedures
vars:
  levers: &levers {available: [left, right], for: 10 s}
  unpaid: {<<: *levers, when: {left: end, right: end}}
agent: actor_critic
subjects: 12
responses: [left, right]
phases:
  - &session
    name: training
    days: 4
    iti: 20 s
    available: []
    order: shuffled
    until: {trials: 60}
    trials:
      - &short
        name: 2 s
        count: 5
        steps:
          tone: {cues: tone, for: 2 s}
          levers: {<<: *levers, when: {left: {to: end, reward: 1}, right: end}}
      - &long
        name: 8 s
        count: 5
        steps:
          tone: {cues: tone, for: 8 s}
          levers: {<<: *levers, when: {left: end, right: {to: end, reward: 1}}}
  - <<: *session
    name: test
    days: 2
    trials:
      - *short
      - *long
      - {name: 2.5 s, steps: {tone: {cues: tone, for: 2.5 s}, levers: $unpaid}}
      - {name: 3.2 s, steps: {tone: {cues: tone, for: 3.2 s}, levers: $unpaid}}
      - {name: 4 s, steps: {tone: {cues: tone, for: 4 s}, levers: $unpaid}}
      - {name: 5 s, steps: {tone: {cues: tone, for: 5 s}, levers: $unpaid}}
      - {name: 6.3 s, steps: {tone: {cues: tone, for: 6.3 s}, levers: $unpaid}}
requires:
  levers_after_the_tone: {each: offer, has: cue_off, within: [0 s, 0 s]}
  no_press_in_the_tone: {each: cue_on, has: response, until: cue_off, count: 0}
  whole_short_tone: {each: {trial_start: 2 s}, has: cue_off, within: [2 s, 2 s]}
  whole_long_tone: {each: {trial_start: 8 s}, has: cue_off, within: [8 s, 8 s]}
  never_paid_between:
    {each: {trial_start: [2.5 s, 3.2 s, 4 s, 5 s, 6.3 s]}, has: reward, until: trial_end, count: 0}
contrasts:
  timing:
    question: >-
      Is the lever for "long" chosen more often after the longest tone than after the shortest?
    measure: choice
    response: right
    phase: test
    more: {trial_type: 8 s}
    less: {trial_type: 2 s}
