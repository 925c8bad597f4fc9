name: dopamine_spacing
description: The longer the time between rewards, the fewer trials a cue needs to evoke dopamine.
topic: dopamine
# Timings follow the authors' simulations, less their group with gaps of an hour: see
# namboodirilab/duration_between_rewards_controls_learning_rate on GitHub.
vars: {days: 8}
agent: anccr_scaled
subjects: 4
groups:
  30 s: {vars: {gap: 30 s, per_day: 100}}
  60 s: {vars: {gap: 60 s, per_day: 50}}
  300 s: {vars: {gap: 300 s, per_day: 11}}
  600 s: {vars: {gap: 600 s, per_day: 6}}
phases:
  - name: training
    days: $days
    iti: {uniform: [0.8 * $gap, 1.2 * $gap]}
    trials:
      - {cues: {tone: {for: 0.25 s}}, duration: 4.25 s, reward: {at: 1.25 s}, count: $per_day}
contrasts:
  spacing:
    question: >-
      Over its early trials, does a cue evoke more dopamine with gaps of about $($gap for more)
      between trials than of about $($gap for less)?
    measure: signal
    at: {cue_on: tone}
    first: 40
    more: {group: 600 s}
    less: {group: 60 s}
    source: Burke et al. 2026
