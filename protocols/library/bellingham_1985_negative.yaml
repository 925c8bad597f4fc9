name: bellingham_1985_negative
description: Negative patterning in rats.
topic: studies
# The trial counts and means are those of CCNLab (Bhattasali, Tomov & Gershman 2021), which
# digitised the paper's figure. The timings are ours.
vars: {T: 10 s, gap: {uniform: [30 s, 90 s]}}
agent: competitive
subjects: 2
phases:
  - name: training
    days: 24
    iti: $gap
    order: shuffled
    trials:
      - {name: A, cues: [A], duration: $T, reward: 1, count: 20}
      - {name: B, cues: [B], duration: $T, reward: 1, count: 20}
      - {name: AB, cues: [A, B], duration: $T, reward: 0, count: 20}
observed:
  question: >-
    How well does a theory match rats' daily responding to cues that are rewarded alone but not
    together?
  source: Bellingham et al. 1985, as digitised in CCNLab
  unit: percent of trials with a response
  measure: responses
  by: day
  series:
    - {trial_type: A, mean: [38, 51, 78, 81, 89, 88, 88, 78, 88, 91, 85, 80, 96, 96, 96, 88, 86, 80, 88, 88, 80, 84, 80, 73]}
    - {trial_type: B, mean: [20, 40, 73, 80, 85, 85, 92, 83, 88, 83, 83, 91, 93, 88, 88, 83, 88, 92, 88, 88, 88, 85, 88, 86]}
    - {trial_type: AB, mean: [26, 81, 93, 93, 93, 83, 73, 66, 58, 51, 53, 48, 48, 36, 36, 36, 27, 23, 28, 26, 28, 26, 31, 26]}
