name: dopamine_contingency
description: Free rewards lower the dopamine at a cue, but the same rewards after another cue do not.
topic: dopamine
# Timings follow the authors' simulations, mhburrell/Qian-Burrell-2024 on GitHub. The 100 trials a
# day are unchecked.
vars:
  days: 5
  per_day: 100
  gap: {exponential: 6 s, min: 4 s, max: 10 s}
  water: {p: 0.75, at: 3.5 s}
  A: {name: A, cues: {A: {for: 1 s}}, duration: 6.4 s, reward: $water, count: 8}
  B: {name: B, cues: {B: {for: 1 s}}, duration: 6.4 s, count: 4}
  C: {name: C, cues: {C: {for: 1 s}}, duration: 6.4 s, reward: $water, count: 8}
  free: {name: free, duration: 6.4 s, reward: $water, count: 8}
  blank: {name: blank, duration: 6.4 s, count: 8}
agent: belief_td
subjects: 4
groups:
  conditioning: {vars: {extra: $blank}}
  degradation: {vars: {extra: $free}}
  cued: {vars: {extra: $C}}
phases:
  - {name: one, days: $days, order: shuffled, iti: $gap, until: {trials: $per_day}, trials: [$A, $B, $blank]}
  - {name: two, days: $days, order: shuffled, iti: $gap, until: {trials: $per_day}, trials: [$A, $B, $extra]}
contrasts:
  degraded:
    question: Does a cue evoke less dopamine if its reward also comes unsignalled?
    measure: signal
    at: {cue_on: A}
    last: 40
    more: {group: conditioning}
    less: {group: degradation}
    source: Qian et al. 2025
  spared:
    question: >-
      Does a cue evoke about as much dopamine if extra rewards follow another cue as if there are
      none?
    measure: signal
    at: {cue_on: A}
    last: 40
    same: [{group: conditioning}, {group: cued}]
    within: 20%
    source: Qian et al. 2025
