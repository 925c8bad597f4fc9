name: conditioned_suppression
description: A cue for shock suppresses pressing for food, unlike a cue that the same shocks never followed.
topic: operant
vars: {T: 20 s, gap: {uniform: [100 s, 220 s]}, interval: 30 s}
agent: actor_critic
subjects: 12
outcomes:
  pellet: {value: 1}
  shock: {value: -1}
groups:
  paired: {vars: {signal: [tone], other: [light]}}
  unpaired: {vars: {signal: [light], other: [tone]}}
phases:
  - name: magazine  # A theory that responds as it predicts would otherwise never make a first press.
    background: {every: {exponential: 60 s}}
    until: {rewards: 20}
  - name: pressing
    days: 2
    schedules: {response: {vi: $interval}}
    until: {time: 30 min}
  - name: conditioning
    days: 2
    schedules: {response: {vi: $interval}}
    order: shuffled
    iti: $gap
    trials:
      - {name: shocked, cues: $signal, duration: $T, reward: {outcome: shock}, count: 8}
      - {name: safe, cues: $other, duration: $T, count: 8}
  - name: test
    probe: true
    schedules: {response: {vi: $interval}}
    iti: $gap
    trials:
      - {name: test, cues: [tone], duration: $T, count: 8}
contrasts:
  suppression:
    question: >-
      Does a tone suppress pressing for food more if it was paired with shock than if it was not?
    measure: suppression_ratio
    phase: test
    more: {group: unpaired}
    less: {group: paired}
    source: Estes & Skinner 1941
  below_baseline:
    question: Is there less pressing during a tone that was paired with shock than just before it?
    group: paired
    phase: test
    more: {measure: pre_responses}
    less: {measure: responses}
