name: reward_magnitude
description: A larger reward gives more responding to its cue.
topic: acquisition
# B brings the other size, so that both groups have as much food. That control is ours.
vars: {T: 10 s, gap: {uniform: [60 s, 180 s]}}
agent: rescorla_wagner
subjects: 12
groups:
  large: {vars: {size: 1, other: 0.25}}
  small: {vars: {size: 0.25, other: 1}}
phases:
  - name: training
    order: shuffled
    until: {trials: 96}
    iti: $gap
    trials:
      - {cues: [A], duration: $T, reward: {size: $size}}
      - {cues: [B], duration: $T, reward: {size: $other}}
  - name: test
    probe: true
    iti: $gap
    trials:
      - {name: test, cues: [A], duration: $T, count: 12}
contrasts:
  reward_magnitude:
    question: >-
      Does a cue draw more responding if its reward was of size $($size for more) than of size
      $($size for less)?
    phase: test
    more: {group: large}
    less: {group: small}
    source: Annau & Kamin 1961
