name: recovery_from_overshadowing
description: Extinguishing one cue of a trained compound strengthens the other, which is absent.
topic: competition
caution: Commoner in human judgement. Holland (1999, unchecked) found none in rats.
vars: {T: 10 s, gap: {uniform: [60 s, 180 s]}}
agent: kalman
subjects: 12
groups:
  deflated: {vars: {second: A}}
  control: {vars: {second: C}}
phases:
  - name: compound
    iti: $gap
    trials:
      - {cues: [A, B], duration: $T, reward: 1, count: 36}
  - name: extinction
    iti: $gap
    trials:
      - {name: element, cues: [$second], duration: $T, count: 72}
  - name: test
    probe: true
    iti: $gap
    trials:
      - {name: test, cues: [B], duration: $T, count: 12}
contrasts:
  recovery:
    question: >-
      After a compound is trained, does one of its cues draw more responding if the other has since
      been extinguished?
    phase: test
    more: {group: deflated}
    less: {group: control}
    source: Matzel et al. 1985
