name: identity_unblocking
description: An added cue escapes blocking if the food changes to another of the same value.
topic: competition
caution: A change of outcome sometimes leaves blocking intact (Ganesan & Pearce 1988, unchecked).
vars: {T: 10 s, gap: {uniform: [60 s, 180 s]}}
agent: sop
subjects: 12
outcomes:
  pellet: {value: 1}
  sucrose: {value: 1}
groups:
  changed: {vars: {first_outcome: sucrose}}
  blocked: {vars: {first_outcome: pellet}}
phases:
  - name: element
    iti: $gap
    trials:
      - {cues: [A], duration: $T, reward: {outcome: $first_outcome}, count: 100}
  - name: compound
    iti: $gap
    trials:
      - {cues: [A, B], duration: $T, reward: {outcome: pellet}, count: 48}
  - name: test
    probe: true
    iti: $gap
    trials:
      - {name: test, cues: [B], duration: $T, count: 12}
contrasts:
  unblocking:
    question: >-
      Does a cue added to a trained one draw more responding if the kind of food changed when it was
      added?
    phase: test
    more: {group: changed}
    less: {group: blocked}
    source: McDannald et al. 2011 (unchecked)
