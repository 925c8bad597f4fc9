name: signalled_background
description: Food between trials does less harm to a cue if another cue signals it.
topic: acquisition
variant_of: signalled_rewards
# Hopper training gives both groups the same context before A's first reward.
vars: {T: 10 s, gap: {uniform: [60 s, 180 s]}}
agent: rescorla_wagner
subjects: 24
groups:
  signalled: {vars: {free_food: {every: {exponential: 40 s}, during: iti, cue: B, for: $T}}}
  unsignalled: {vars: {free_food: {every: {exponential: 40 s}, during: iti}}}
phases:
  - name: hopper
    background: {every: {exponential: 40 s}}
    until: {rewards: 40}
  - name: training
    background: $free_food
    iti: $gap
    trials:
      - {cues: [A], duration: $T, reward: 1, count: 100}
  - name: test
    probe: true
    iti: $gap
    trials:
      - {name: test, cues: [A], duration: $T, count: 20}
contrasts:
  signalled_background:
    question: >-
      Does a cue draw more responding if the food between its trials was signalled by another cue
      than if it was not?
    phase: test
    more: {group: signalled}
    less: {group: unsignalled}
    source: Durlach 1983
