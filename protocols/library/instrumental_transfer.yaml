name: instrumental_transfer
description: A sound that went with food raises pressing for food, though the two were trained apart.
topic: procedures
variant_of: pavlovian_transfer
vars: {gap: {uniform: [2 min, 6 min]}}
agent: actor_critic
subjects: 12
responses: [lever]
counterbalance: [{paired: tone, other: noise}, {paired: noise, other: tone}]
phases:
  - name: sounds
    days: 6
    available: []
    iti: $gap
    trials: [{cues: $paired, duration: 120 s, reward: {count: 4}, count: 6}]
  - name: each_press
    days: 1
    schedules: {lever: {fr: 1}}
    until: {time: 60 min, rewards: 50}
  - name: intervals
    days: 2
    schedules: {lever: {vi: {uniform: [5 s, 55 s]}}}
    until: {time: 30 min}
  - name: test
    days: 1
    iti: $gap
    order: shuffled
    trials: [{cues: $paired, duration: 120 s, count: 4}, {cues: $other, duration: 120 s, count: 4}]
requires:
  four_a_sound: {each: cue_on, has: reward, until: cue_off, count: 4, phase: sounds}
  none_in_gaps: {each: enter, has: reward, until: leave, count: 24, phase: sounds}
  no_early_press: {each: enter, has: response, until: leave, count: 0, phase: sounds}
  at_most_50: {each: enter, has: reward, until: leave, count: [0, 50], phase: each_press}
  at_most_an_hour: {each: enter, has: leave, within: [0 s, 60 min], phase: each_press}
  no_food_in_test: {each: enter, has: reward, until: leave, count: 0, phase: test}
contrasts:
  transfer:
    question: Does the sound that went with food raise lever pressing more than another sound does?
    phase: test
    more: {trial_type: $paired}
    less: {trial_type: $other}
