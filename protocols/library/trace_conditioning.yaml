name: trace_conditioning
description: A cue that ends before the food comes is still learned, but more weakly.
topic: acquisition
# Trials are equally long in every group, so each has as much food a minute.
vars: {T: 10 s, gap: {uniform: [60 s, 180 s]}}
agent: td
subjects: 24
groups:
  delay: {vars: {trace: 0 s}}
  trace: {vars: {trace: 5 s}}
  unpaired: {vars: {trace: 60 s}}
phases:
  - name: training
    iti: $gap
    trials:
      - {name: A, cues: {A: {for: $T}}, duration: $T + 60 s, reward: {at: $T + $trace}, count: 100}
  - name: test
    probe: true
    iti: $gap
    trials:
      - {name: test, cues: [A], duration: $T, count: 20}
contrasts:
  learned:
    question: >-
      Does a cue draw more responding if food came $($trace for more) after its end than if it came
      $($trace for less) after?
    phase: test
    more: {group: trace}
    less: {group: unpaired}
    source: Pavlov 1927
  deficit:
    question: >-
      Does a cue draw less responding if food came $($trace for less) after its end than if it came
      just as the cue ended?
    phase: test
    more: {group: delay}
    less: {group: trace}
    source: Pavlov 1927
