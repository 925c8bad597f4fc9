name: acquisition
description: A cue paired with food draws more responses than one that is as frequent but unpaired.
topic: acquisition
vars: {T: 10 s, gap: {uniform: [60 s, 180 s]}}
agent: rescorla_wagner
subjects: 12
groups:
  paired: {vars: {p: 1}}
  unpaired: {vars: {p: 0}}
phases:
  - name: training
    order: shuffled
    until: {trials: 96}
    iti: $gap
    trials:
      - {cues: [A], duration: $T, reward: $p}
      - {name: no cue, duration: $T, reward: 1 - $p}
  - name: test
    probe: true
    iti: $gap
    trials:
      - {name: test, cues: [A], duration: $T, count: 12}
contrasts:
  acquisition:
    question: Does a cue that was paired with food draw more responding than one that was unpaired?
    phase: test
    more: {group: paired}
    less: {group: unpaired}
    source: Pavlov 1927
