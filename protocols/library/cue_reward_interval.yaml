name: cue_reward_interval
description: A cue is learned best when food comes neither at its onset nor long after.
topic: acquisition
# The source's intervals, for a rabbit's blink, are under a second. These suit food.
vars: {T: 10 s, gap: {uniform: [60 s, 180 s]}}
agent: td
subjects: 12
groups:
  at onset: {vars: {wait: 0.2 s, length: $T}}
  middle: {vars: {wait: $T, length: $T}}
  late: {vars: {wait: 6 * $T, length: 6 * $T}}
phases:
  - name: training
    iti: $gap
    trials:
      - {cues: [A], duration: $length, reward: {at: $wait}, count: 48}
  - name: test
    probe: true
    iti: $gap
    trials:
      - {name: test, cues: [A], duration: $T, count: 12}
contrasts:
  rises:
    question: >-
      Does a cue draw more responding if food came $($wait for more) after its onset in training
      than if it came $($wait for less) after?
    phase: test
    more: {group: middle}
    less: {group: at onset}
    source: Smith et al. 1969 (unchecked)
  falls:
    question: >-
      Does a cue draw more responding if food came $($wait for more) after its onset in training
      than if it came $($wait for less) after?
    phase: test
    more: {group: middle}
    less: {group: late}
    source: Smith et al. 1969 (unchecked)
