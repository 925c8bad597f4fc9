name: frequency_break
description: A 30 min break halfway through each day's practice undoes the learning of a frequency.
topic: listening
# After Little, Zhang and Wright (2017). The numbers of trials and days are ours.
agent: pitch_listener
subjects: 8
vars:
  days: 6
  half: {task: F, count: 6}
  sixth: {task: F, count: 2}
  pause: {rest: 6 min}
tasks:
  F: {discriminate: frequency, interval: 100 ms, frequency: 1 kHz}
staircase: {min: 0.05%}  # Trained tracks on a frequency would touch the usual floor.
groups:
  no break: {vars: {day: [$half, $half]}}
  30 min break: {vars: {day: [$half, {rest: 30 min}, $half]}}
  6 min breaks:
    vars:
      day: [$sixth, $pause, $sixth, $pause, $sixth, $pause, $sixth, $pause, $sixth, $pause, $sixth]
  control: {vars: {day: [$half], days: 0}}
phases:
  - {name: pretest, days: 1, probe: true, blocks: [{task: F, count: 5}]}
  - {name: training, days: $days, blocks: $day}
  - {name: posttest, days: 1, probe: true, blocks: [{task: F, count: 5}]}
contrasts:
  break_undoes:
    question: >-
      Do listeners end with higher frequency thresholds if a long break splits each day's practice?
    phase: posttest
    task: F
    more: {group: 30 min break}
    less: {group: no break}
    source: Little, Zhang and Wright 2017
