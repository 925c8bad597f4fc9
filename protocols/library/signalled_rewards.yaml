name: signalled_rewards
description: A cue that adds nothing to the rate of food is learned if another cue signals the rest.
topic: acquisition
# Hopper training gives both groups the same context before A's first reward.
vars: {T: 10 s, gap: {uniform: [40 s, 120 s]}}
agent: rescorla_wagner
subjects: 12
groups:
  signalled: {vars: {free: {every: {exponential: 4 * $T}, during: iti, cue: B, for: $T}}}
  unsignalled: {vars: {free: {every: {exponential: 4 * $T}, during: iti}}}
phases:
  - name: hopper
    background: {every: {exponential: 4 * $T}}
    until: {rewards: 40}
  - name: training
    background: $free
    iti: $gap
    trials:
      - {cues: [A], duration: $T, reward: 1/4, count: 160}
  - name: test
    probe: true
    iti: $gap
    trials:
      - {name: test, cues: [A], duration: $T, count: 12}
contrasts:
  signalled_rewards:
    question: >-
      Does a cue that adds nothing to the rate of food draw more responding if another cue signalled
      the rest of the food?
    phase: test
    more: {group: signalled}
    less: {group: unsignalled}
    source: Durlach 1983
  learned:
    question: >-
      When another cue has signalled the rest of the food, is there more responding during the
      target cue than before it?
    phase: test
    group: signalled
    more: {measure: responses}
    less: {measure: pre_responses}
    source: Durlach 1983
