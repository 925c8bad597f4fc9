name: omission
description: A peck cancels the food, yet pecking goes on. Yoked birds get the same food whatever they do.
topic: operant
caution: Persistence can be weak (Sanabria et al. 2006, unchecked).
vars: {T: 10 s, gap: {uniform: [60 s, 180 s]}}
agent: competitive
subjects: 24
groups:
  omission: {}
  yoked: {yoked_to: omission}
phases:
  - name: training
    iti: $gap
    trials:
      - {cues: [light], duration: $T, reward: {if: no_response}, count: 200}
  - name: test
    iti: $gap
    trials:
      - {cues: [light], duration: $T, reward: {if: no_response}, count: 100}
contrasts:
  persists:
    question: >-
      Though a peck cancels the food, is there still more pecking during the light than before it?
    group: omission
    phase: test
    more: {measure: responses}
    less: {measure: pre_responses}
    source: Williams & Williams 1969
  weakens:
    question: >-
      Does the light draw less pecking from birds whose pecks cancel the food than from their yoked
      partners?
    phase: test
    more: {group: yoked}
    less: {group: omission}
