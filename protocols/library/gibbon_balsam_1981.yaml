name: gibbon_balsam_1981
description: Pigeons need fewer rewards to start pecking a light, the longer the gap is against the trial.
topic: studies
caution: >
  Kakade and Dayan chose the values of `competitive` and `ret` with these pigeons in view,
  so this is no independent test of those or of `window`.
# The 95 pigeons come from several experiments. The bands of I/T are ours, and benchmarks/studies.py
# computes their means. Only I/T is theirs: the 8 s light and the hopper training are as in `autoshaping`.
# With `--set prior=0` there is no hopper training, which holds `ret` back.
# Training outlasts the slowest pigeon, which took 435 rewards.
vars: {T: 8 s, prior: 30}
agent: competitive
subjects: 2
groups:
  ratio_1.02: {vars: {ratio: 1.02}}
  ratio_1.54: {vars: {ratio: 1.54}}
  ratio_2.82: {vars: {ratio: 2.82}}
  ratio_3.95: {vars: {ratio: 3.95}}
  ratio_5.06: {vars: {ratio: 5.06}}
  ratio_6.24: {vars: {ratio: 6.24}}
  ratio_7.61: {vars: {ratio: 7.61}}
  ratio_11.23: {vars: {ratio: 11.23}}
  ratio_18.11: {vars: {ratio: 18.11}}
  ratio_24.56: {vars: {ratio: 24.56}}
  ratio_43.07: {vars: {ratio: 43.07}}
phases:
  - name: hopper
    background: {every: ($ratio + 1) * $T}
    until: {rewards: $prior}
  - name: training
    iti: {uniform: [$ratio * $T / 2, $ratio * $T * 3 / 2]}
    trials:
      - {name: light, cues: [light], duration: $T, reward: 1, count: 450}
observed:
  question: >-
    How well does a theory match the number of rewards that pigeons need to start pecking, at each
    I/T?
  source: Gibbon & Balsam 1981, as compiled in sjgershm/rate_estimation on GitHub
  unit: rewards to acquisition
  measure: rewards_to_acquisition
  scale: log
  by: group
  x_label: I/T
  series:
    - x: [1.02, 1.54, 2.82, 3.95, 5.06, 6.24, 7.61, 11.23, 18.11, 24.56, 43.07]
      mean: [192.17, 202.09, 95.85, 51.62, 64.4, 43.25, 56.67, 28.5, 15.86, 20.5, 11.2]
      sem: [46.07, 38.17, 10.93, 4.23, 8.19, 2.88, 10.73, 3.06, 1.88, 2.71, 1.39]
