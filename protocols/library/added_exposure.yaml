name: added_exposure
description: Too little practice on a frequency is made enough by more of its sounds, in any task or none.
topic: listening
# After Wright, Sabin, Zhang, Marrone and Fitzgerald (2010). The numbers of trials and days, the
# second task and the other frequency are ours.
agent: pitch_listener
subjects: 8
vars:
  days: 6
  order: sequential
  practice: {task: F, count: 6}
  sounds: {exposure: F, count: 6}
tasks:
  F: {discriminate: frequency, interval: 100 ms, frequency: 1 kHz}
  T: {discriminate: interval, interval: 100 ms, frequency: 1 kHz}
  F_high: {discriminate: frequency, interval: 100 ms, frequency: 4 kHz}
staircase: {min: 0.05%}  # Trained tracks on a frequency would touch the usual floor.
groups:
  practice alone: {vars: {day: [$practice]}}
  exposure alone: {vars: {day: [$sounds, $sounds]}}
  with exposure: {vars: {day: [$practice, $sounds], order: interleaved}}
  with another task: {vars: {day: [$practice, {task: T, count: 6}], order: interleaved}}
  other frequency: {vars: {day: [$practice, {exposure: F_high, count: 6}], order: interleaved}}
  exposure before: {vars: {day: [$sounds, $practice]}}
  exposure after: {vars: {day: [$practice, $sounds]}}
  15 min later: {vars: {day: [$practice, {rest: 15 min}, $sounds]}}
  4 h later: {vars: {day: [$practice, {rest: 4 h}, $sounds]}}
  control: {vars: {day: [$practice], days: 0}}
phases:
  - {name: pretest, days: 1, probe: true, blocks: [{task: F, count: 5}]}
  - {name: training, days: $days, order: $order, blocks: $day}
  - {name: posttest, days: 1, probe: true, blocks: [{task: F, count: 5}]}
contrasts:
  exposure_enables:
    question: >-
      Do listeners end with lower frequency thresholds if mere exposure to the sounds is mixed into
      their practice?
    phase: posttest
    task: F
    more: {group: practice alone}
    less: {group: with exposure}
    source: Wright, Sabin, Zhang, Marrone and Fitzgerald 2010
  another_task_enables:
    question: >-
      Do listeners end with lower frequency thresholds if an interval task on the same sounds is
      mixed into their practice?
    phase: posttest
    task: F
    more: {group: practice alone}
    less: {group: with another task}
    source: Wright, Sabin, Zhang, Marrone and Fitzgerald 2010
  needs_the_frequency:
    question: >-
      Do listeners end with lower frequency thresholds if the added exposure is at the practised
      frequency than if it is at another?
    phase: posttest
    task: F
    more: {group: other frequency}
    less: {group: with exposure}
    source: Wright, Sabin, Zhang, Marrone and Fitzgerald 2010
