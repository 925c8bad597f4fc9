name: su_2024_partial
description: Fear in mice after full or partial reinforcement, then extinction and its return.
topic: studies
# The groups with 25 s tones, from neurovaclab/Su-etal-2024 on GitHub. The timings are the authors',
# but each gap here is the mean of those recorded, which vary.
vars:
  tone: {name: tone, cues: [tone], duration: 25 s}
  shocked: {name: tone, cues: [tone], duration: 25 s, reward: 1}
agent: competitive
subjects: 2
groups:
  full:
    vars:
      first: [$shocked, $shocked, $shocked]
      second: [$shocked, $shocked, $shocked]
      gap: 227 s
  half:
    vars:
      first: [$shocked, $tone, $shocked, $tone, $tone, $shocked]
      second: [$shocked, $tone, $shocked, $tone, $tone, $shocked]
      gap: 101 s
phases:
  - {name: conditioning1, days: 1, context: A, iti: $gap, trials: $first}
  - {name: conditioning2, days: 1, context: A, iti: $gap, trials: $second}
  - {name: extinction1, days: 1, context: B, iti: 25 s, trials: [$tone], until: {trials: 12}}
  - {name: extinction2, days: 1, context: B, iti: 25 s, trials: [$tone], until: {trials: 12}}
  - {name: extinction3, days: 1, context: B, iti: 25 s, trials: [$tone], until: {trials: 12}}
  - {rest: 1 day}
  - {name: test_2d, days: 1, context: B, iti: 50 s, trials: [$tone], until: {trials: 4}}
  - {rest: 27 days}
  - {name: test_30d, days: 1, context: B, iti: 50 s, trials: [$tone], until: {trials: 4}}
observed:
  question: >-
    How well does a theory match mice's freezing through full or partial reinforcement, extinction
    and later tests?
  source: Su et al. 2024, Figure 1, from the authors' files
  unit: percent of time freezing
  measure: responses
  series:
    - {group: full, phase: conditioning1, by: {trials: 1}, mean: [3.6, 17.4, 61.3], sem: [3.2, 4.3, 9.4]}
    - {group: full, phase: conditioning2, by: {trials: 1}, mean: [44.5, 52.5, 64.4], sem: [8.6, 5.5, 8.1]}
    - {group: full, phase: extinction1, by: {trials: 3}, mean: [67.4, 79.0, 67.1, 57.5], sem: [3.9, 3.9, 4.9, 6.9]}
    - {group: full, phase: extinction2, by: {trials: 3}, mean: [74.1, 57.5, 48.2, 64.3], sem: [3.7, 6.7, 3.9, 4.0]}
    - {group: full, phase: extinction3, by: {trials: 3}, mean: [65.5, 49.7, 46.8, 46.4], sem: [4.6, 5.1, 5.1, 5.4]}
    - {group: full, phase: test_2d, mean: [46.7], sem: [3.1]}
    - {group: full, phase: test_30d, mean: [58.9], sem: [6.4]}
    - {group: half, phase: conditioning1, by: {trials: 2}, mean: [10.0, 37.2, 60.2], sem: [2.3, 6.7, 6.4]}
    - {group: half, phase: conditioning2, by: {trials: 2}, mean: [54.5, 61.8, 54.7], sem: [6.3, 7.1, 7.2]}
    - {group: half, phase: extinction1, by: {trials: 3}, mean: [66.9, 65.2, 63.0, 51.4], sem: [5.1, 8.1, 6.1, 5.9]}
    - {group: half, phase: extinction2, by: {trials: 3}, mean: [62.5, 53.9, 47.4, 35.2], sem: [3.5, 4.6, 4.8, 3.1]}
    - {group: half, phase: extinction3, by: {trials: 3}, mean: [60.9, 43.5, 31.6, 37.9], sem: [5.9, 5.7, 3.4, 4.6]}
    - {group: half, phase: test_2d, mean: [37.8], sem: [5.9]}
    - {group: half, phase: test_30d, mean: [63.5], sem: [6.6]}
