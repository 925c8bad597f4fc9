name: five_choice
description: Mice learn to wait for a brief light in one of five holes, and to poke there.
topic: procedures
vars:
  days: 3
  holes: [h1, h2, h3, h4, h5]
  lights: [l1, l2, l3, l4, l5]
  paid: {to: collect, reward: 1}
agent: actor_critic
subjects: 12
responses: [magazine, h1, h2, h3, h4, h5]
phases:
  - name: training
    days: $days
    available: $holes
    iti: 0 s
    order: random
    until: {time: 30 min}
    trials:
      - name: hole1
        steps: &steps
          wait: {for: 5 s, when: {any: premature}}
          light: {cues: l1, for: 2 s, when: &h1 {h1: $paid, any: wrong}}
          hold: {for: 2 s, to: omitted, when: *h1}
          collect: {available: magazine, when: {magazine: end}}  # as the mouse leaves it
          premature: {cues: dark, for: 5 s, to: end}
          wrong: {cues: dark, for: 5 s, to: end}
          omitted: {cues: dark, for: 5 s}
      - name: hole2
        steps: {<<: *steps, light: {cues: l2, for: 2 s, when: &h2 {h2: $paid, any: wrong}}, hold: {for: 2 s, to: omitted, when: *h2}}
      - name: hole3
        steps: {<<: *steps, light: {cues: l3, for: 2 s, when: &h3 {h3: $paid, any: wrong}}, hold: {for: 2 s, to: omitted, when: *h3}}
      - name: hole4
        steps: {<<: *steps, light: {cues: l4, for: 2 s, when: &h4 {h4: $paid, any: wrong}}, hold: {for: 2 s, to: omitted, when: *h4}}
      - name: hole5
        steps: {<<: *steps, light: {cues: l5, for: 2 s, when: &h5 {h5: $paid, any: wrong}}, hold: {for: 2 s, to: omitted, when: *h5}}
requires:
  quiet_first: {each: {cue_on: $lights}, has: response, within: [-4.999999 s, 0 s], count: 0}
  time_out: {each: {step: [premature, wrong, omitted]}, has: {cue_on: $lights}, within: [0 s, 9.999999 s], count: 0}
  paid_in_time: {each: reward, has: {cue_on: $lights}, within: [-4 s, 0 s]}
contrasts:
  accuracy:
    question: >-
      Is a larger share of trials answered correctly at the end of training than at its start?
    measure: passed
    step: collect
    more: {last: 100}
    less: {first: 100}
