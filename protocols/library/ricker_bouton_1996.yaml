name: ricker_bouton_1996
description: Reacquisition in rats, after little or much extinction.
topic: studies
# The trial counts and means are those of CCNLab (Bhattasali, Tomov & Gershman 2021), which
# digitised the paper's figure. The timings are ours.
vars: {T: 10 s, gap: {uniform: [30 s, 90 s]}}
agent: competitive
subjects: 4
groups:
  control_few: {vars: {cues: [], p: 0, extinction: 15, again: 8}}
  extinction_few: {vars: {cues: [A], p: 1, extinction: 15, again: 8}}
  control_many: {vars: {cues: [], p: 0, extinction: 100, again: 12}}
  extinction_many: {vars: {cues: [A], p: 1, extinction: 100, again: 12}}
phases:
  - {name: acquisition, days: 1, iti: $gap, trials: [{name: A, cues: $cues, duration: $T, reward: $p, count: 10}]}
  - {name: extinction, days: 1, iti: $gap, trials: [{name: A, cues: $cues, duration: $T, count: $extinction}]}
  - {name: reacquisition, days: 1, iti: $gap, trials: [{name: A, cues: [A], duration: $T, reward: 1, count: $again}]}
observed:
  question: >-
    How well does a theory match rats' reacquisition, trial by trial, after $extinction trials of
    extinction?
  source: Ricker & Bouton 1996, as digitised in CCNLab
  unit: elevation score
  phase: reacquisition
  by: {trials: 1}
  series:
    - {group: control_few, mean: [1.4, 3.4, 2.6, 4.6, 3.8, 6.2, 5.8, 7.6]}
    - {group: extinction_few, mean: [3.2, 6, 6.5, 7.4, 6, 6.4, 4.4, 5.4]}
    - {group: control_many, mean: [1.1, 3.1, 5.7, 5.8, 5.2, 6.5, 8.3, 8.8, 7, 7.8, 8.8, 7.9]}
    - {group: extinction_many, mean: [1.4, 4.5, 3.8, 4.7, 5.2, 5.4, 4.5, 5.3, 5.4, 6.2, 4.9, 4.3]}
