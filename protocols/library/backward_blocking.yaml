name: backward_blocking
description: Training one cue of a trained compound weakens the other, which is absent.
topic: competition
caution: Commoner in human judgement. In rats it needs outcomes of little biological weight.
vars: {T: 10 s, gap: {uniform: [60 s, 180 s]}}
agent: kalman
subjects: 24
groups:
  blocked: {vars: {second: A}}
  control: {vars: {second: C}}
phases:
  - name: compound
    iti: $gap
    trials:
      - {cues: [A, B], duration: $T, reward: 1, count: 100}
  - name: element
    iti: $gap
    trials:
      - {name: element, cues: [$second], duration: $T, reward: 1, count: 100}
  - name: test
    probe: true
    iti: $gap
    trials:
      - {name: test, cues: [B], duration: $T, count: 20}
contrasts:
  backward_blocking:
    question: >-
      After a compound is trained, does one of its cues draw less responding if the other has since
      been rewarded alone?
    phase: test
    more: {group: control}
    less: {group: blocked}
    source: Miller & Matute 1996
