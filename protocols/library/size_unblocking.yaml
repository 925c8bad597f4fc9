name: size_unblocking
description: An added cue escapes blocking if the reward grows when it is added.
topic: competition
vars: {T: 10 s, gap: {uniform: [60 s, 180 s]}}
agent: rescorla_wagner
subjects: 12
groups:
  changed: {vars: {first_size: 0.25}}
  blocked: {vars: {first_size: 1}}
phases:
  - name: element
    iti: $gap
    trials:
      - {cues: [A], duration: $T, reward: {size: $first_size}, count: 100}
  - name: compound
    iti: $gap
    trials:
      - {cues: [A, B], duration: $T, reward: {size: 1}, count: 48}
  - name: test
    probe: true
    iti: $gap
    trials:
      - {name: test, cues: [B], duration: $T, count: 12}
contrasts:
  unblocking:
    question: >-
      Does a cue added to a trained one draw more responding if the reward grew when it was added?
    phase: test
    more: {group: changed}
    less: {group: blocked}
    source: Kamin 1969
