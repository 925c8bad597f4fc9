name: negative_transfer
description: A cue that has predicted a small reward is slow to be learned with a large one.
topic: pre-exposure and attention
# A new cue may draw more responses only for being new. `learned` asks that they grow with pairings.
vars: {T: 10 s, gap: {uniform: [60 s, 180 s]}}
agent: kalman
subjects: 12
groups:
  pretrained: {vars: {first: A}}
  control: {vars: {first: C}}
phases:
  - name: small
    iti: $gap
    trials:
      - {name: first, cues: [$first], duration: $T, reward: {size: 0.25}, count: 60}
  - name: test
    iti: $gap
    trials:
      - {name: test, cues: [A], duration: $T, reward: 1, count: 16}
contrasts:
  negative_transfer:
    question: >-
      While a cue is being paired with a large reward, does it draw less responding if it used to
      predict a small one?
    phase: test
    more: {group: control}
    less: {group: pretrained}
    source: Hall & Pearce 1979 (unchecked)
  learned:
    question: >-
      Does a new cue draw more responding at the end of its pairings with the large reward than at
      their start?
    phase: test
    group: control
    more: {last: 2}
    less: {first: 2}
    source: Hall & Pearce 1979 (unchecked)
