name: redhead_pearce_1995
description: A+ BC+ ABC- in pigeons.
topic: studies
# The trial counts and means are those of CCNLab (Bhattasali, Tomov & Gershman 2021), which
# digitised the paper's figure. The timings are ours.
vars: {T: 10 s, gap: {uniform: [30 s, 90 s]}}
agent: competitive
subjects: 4
phases:
  - name: training
    days: 10
    iti: $gap
    order: shuffled
    trials:
      - {name: A, cues: [A], duration: $T, reward: 1, count: 5}
      - {name: BC, cues: [B, C], duration: $T, reward: 1, count: 5}
      - {name: ABC, cues: [A, B, C], duration: $T, reward: 0, count: 5}
observed:
  question: >-
    How well does a theory match pigeons' daily responding as they learn that A and BC bring food,
    and ABC does not?
  source: Redhead & Pearce 1995, as digitised in CCNLab
  unit: responses a minute
  measure: responses
  by: day
  series:
    - {trial_type: A, mean: [80, 142, 158, 164, 168, 160, 164, 160, 166, 169]}
    - {trial_type: BC, mean: [55, 93, 110, 115, 135, 120, 143, 141, 152, 158]}
    - {trial_type: ABC, mean: [64, 101, 95, 75, 72, 53, 53, 43, 53, 51]}
