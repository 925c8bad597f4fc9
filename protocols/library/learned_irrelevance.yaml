name: learned_irrelevance
description: A cue and food that have come at random are slower to be linked than if only one had come.
topic: pre-exposure and attention
caution: It may be just the two effects of pre-exposure, added (Bonardi & Hall 1996).
vars: {T: 10 s, gap: {uniform: [60 s, 180 s]}}
agent: pearce_kaye_hall
subjects: 12
phases:
  - &preexposure
    name: preexposure
    iti: $gap
    trials:
      - {name: seen, cues: [A], duration: $T, count: 60}
  - &test
    name: test
    iti: $gap
    trials:
      - {name: test, cues: [A], duration: $T, reward: 1, count: 36}
groups:
  cue alone: {}
  uncorrelated:
    phases:
      - &uncorrelated
        <<: *preexposure
        background: {every: {exponential: 120 s + $T}}
      - *test
  food alone:
    phases:
      - <<: *uncorrelated
        trials:
          - {name: no cue, duration: $T, count: 60}
      - *test
contrasts:
  beyond_the_cue:
    question: >-
      While a cue is being paired with food, does it draw less responding if both first came at
      random than if only the cue came?
    phase: test
    more: {group: cue alone}
    less: {group: uncorrelated}
    source: Mackintosh 1973
  beyond_the_food:
    question: >-
      While a cue is being paired with food, does it draw less responding if both first came at
      random than if only the food came?
    phase: test
    more: {group: food alone}
    less: {group: uncorrelated}
    source: Mackintosh 1973
