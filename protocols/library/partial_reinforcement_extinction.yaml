name: partial_reinforcement_extinction
description: Responding outlasts the food for longer if only half of the trials had any.
topic: extinction
caution: Less reliable in Pavlovian than in operant work, and sometimes reversed within subjects.
# The groups have equal numbers of rewards.
vars: {T: 10 s, gap: {uniform: [60 s, 180 s]}}
agent: competitive
subjects: 12
groups:
  partial: {vars: {p: 1/2}}
  continuous: {vars: {p: 1}}
phases:
  - name: training
    until: {rewards: 60}
    iti: $gap
    trials:
      - {cues: [A], duration: $T, reward: $p}
  - name: extinction
    iti: $gap
    trials:
      - {cues: [A], duration: $T, count: 80}
contrasts:
  persistence:
    question: >-
      Late in extinction, does a cue draw more responding if it was rewarded on
      $($p * 100% for more) of trials than on $($p * 100% for less)?
    phase: extinction
    last: 40
    more: {group: partial}
    less: {group: continuous}
    source: Wagner et al. 1967
