name: saavedra_1975
description: A biconditional and a component discrimination in rabbits.
topic: studies
# The trial counts and means are those of CCNLab (Bhattasali, Tomov & Gershman 2021), which
# digitised the paper's figure. The timings are ours.
vars: {T: 10 s, gap: {uniform: [30 s, 90 s]}}
agent: competitive
subjects: 4
groups:
  component:
    phases:
      - name: training
        days: 5
        iti: $gap
        order: shuffled
        trials:
          - {name: plus, cues: [A, C], duration: $T, reward: 1, count: 10}
          - {name: plus, cues: [A, D], duration: $T, reward: 1, count: 10}
          - {name: minus, cues: [B, C], duration: $T, reward: 0, count: 10}
          - {name: minus, cues: [B, D], duration: $T, reward: 0, count: 10}
  biconditional:
    phases:
      - name: training
        days: 10
        iti: $gap
        order: shuffled
        trials:
          - {name: plus, cues: [A, C], duration: $T, reward: 1, count: 10}
          - {name: plus, cues: [B, D], duration: $T, reward: 1, count: 10}
          - {name: minus, cues: [A, D], duration: $T, reward: 0, count: 10}
          - {name: minus, cues: [B, C], duration: $T, reward: 0, count: 10}
observed:
  question: >-
    How well does a theory match rabbits' daily responding in a biconditional and in a component
    discrimination?
  source: Saavedra 1975, as digitised in CCNLab
  unit: percent of trials with a response
  measure: responses
  by: day
  series:
    - {group: component, trial_type: plus, mean: [34, 70, 90, 91, 91]}
    - {group: component, trial_type: minus, mean: [30, 39, 42, 33, 34]}
    - {group: biconditional, trial_type: plus, mean: [48, 65, 85, 88, 86, 94, 91, 88, 94, 93]}
    - {group: biconditional, trial_type: minus, mean: [37, 64, 64, 72, 62, 63, 53, 47, 62, 50]}
