name: papachristos_gallistel_mice
description: Eighteen mice learn that a noise brings a pellet, then that it does not, and later recover a little.
topic: studies
# The design and timings are read from the records. The real gaps, of 18 to 949 s, have a mean of 190 s.
# Each mouse had 30 to 52 trials of extinction, 34 on average, of which the first 30 are scored.
# The curve is the mean over all three groups. benchmarks/studies.py computes it.
vars:
  gap: {exponential: 177 s, min: 18 s, max: 949 s}
  paired: {name: noise, cues: [noise], duration: 10 s, reward: 1}
  alone: {name: noise, cues: [noise], duration: 10 s}
  long_day: {name: acquisition, days: 1, iti: $gap, trials: [$paired], until: {trials: 40}}
  extinction: {name: extinction, days: 1, iti: $gap, trials: [$alone], until: {trials: 34}}
  test_7d: {name: test_7d, days: 1, iti: $gap, trials: [$alone], until: {trials: 4}}
  test_21d: {name: test_21d, days: 1, iti: $gap, trials: [$alone], until: {trials: 4}}
agent: competitive
subjects: 6
groups:
  daily_40: {vars: {sessions: 7, trials: 40}}
  daily_10: {vars: {sessions: 28, trials: 10}}
  spaced_40:
    phases:
      - $long_day
      - {rest: 6 days}
      - $long_day
      - $long_day
      - {rest: 3 days}
      - $long_day
      - {rest: 5 days}
      - $long_day
      - {rest: 4 days}
      - $long_day
      - {rest: 3 days}
      - $long_day
      - $extinction
      - {rest: 6 days}
      - $test_7d
      - {rest: 13 days}
      - $test_21d
phases:
  - {name: acquisition, days: $sessions, iti: $gap, trials: [$paired], until: {trials: $trials}}
  - $extinction
  - {rest: 6 days}
  - $test_7d
  - {rest: 13 days}
  - $test_21d
observed:
  question: >-
    How well does a theory match mice's responding to a noise through acquisition, extinction and
    recovery?
  source: E. Papachristos & C. R. Gallistel, computed from CRGallistel/TimeNumberAcqExtRecov on GitHub
  unit: pokes in the noise, less those before it
  measure: elevation
  series:
    - phase: acquisition
      by: {trials: 10}
      mean: [-0.37, -0.29, -0.23, 0.83, 2.41, 3.0, 3.72, 4.83, 5.54, 4.87, 4.56, 5.23, 5.72, 6.25,
             5.14, 5.21, 5.07, 5.99, 5.29, 6.14, 5.79, 5.02, 4.98, 4.69, 5.29, 4.99, 5.3, 5.32]
      sem: [0.11, 0.15, 0.14, 0.4, 0.72, 0.87, 0.92, 1.02, 0.97, 0.83, 0.79, 0.8, 0.63, 0.78,
            0.77, 0.7, 0.73, 0.66, 0.6, 0.57, 0.61, 0.64, 0.66, 0.66, 0.69, 0.63, 0.63, 0.65]
    - name: extinction
      phase: extinction
      first: 30
      by: {trials: 5}
      mean: [3.41, 0.76, 0.43, 0.3, 0.14, 0.36]
      sem: [0.75, 0.29, 0.34, 0.24, 0.09, 0.13]
    - {phase: test_7d, mean: [0.76], sem: [0.25]}
    - {phase: test_21d, mean: [1.51], sem: [0.39]}
