name: ross_holland_1981
description: A feature-positive discrimination in rats, with the feature beside or before the target.
topic: studies
# The trial counts and means are those of CCNLab (Bhattasali, Tomov & Gershman 2021), which
# digitised the paper's figure. The timings are ours.
vars: {T: 10 s, gap: {uniform: [30 s, 90 s]}}
agent: competitive
subjects: 2
groups:
  simultaneous: {vars: {days: 6, onset: 0 s}}
  serial: {vars: {days: 13, onset: $T}}
phases:
  - name: training
    days: $days
    iti: $gap
    order: shuffled
    trials:
      - {name: A, cues: [A], duration: $T, reward: 0, count: 30}
      - {name: BA, cues: {B: {for: $T}, A: {at: $onset, for: $T}}, reward: 1, count: 30}
observed:
  question: >-
    How well does a theory match rats' daily responding in a feature-positive discrimination, with
    the feature beside or before the target?
  source: Ross & Holland 1981, as digitised in CCNLab
  unit: percent of trials with a response
  measure: responses
  by: day
  series:
    - {group: simultaneous, trial_type: A, mean: [3, 2, 1, 2, 0, 0]}
    - {group: simultaneous, trial_type: BA, mean: [2, 4, 21, 56, 54, 65]}
    - {group: serial, trial_type: A, mean: [0, 1, 4, 21, 25, 30, 24, 13, 11, 11, 7, 9, 9]}
    - {group: serial, trial_type: BA, between: [10 s, 20 s], mean: [0, 4, 0, 21, 39, 51, 51, 57, 36, 49, 36, 57, 53]}
