name: inhibitor_persistence
description: An inhibitor still inhibits after many trials by itself.
topic: inhibition
# Both groups see X as often, and never with food, but only in one does it cancel any. It then comes
# alone three times as often as it came with A.
vars: {T: 10 s, gap: {uniform: [60 s, 180 s]}}
agent: pearce_kaye_hall
subjects: 12
groups:
  inhibitor: {vars: {paired: X, alone: Y}}
  control: {vars: {paired: Y, alone: X}}
phases:
  - name: inhibition
    order: shuffled
    until: {trials: 192}
    iti: $gap
    trials:
      - {cues: [A], duration: $T, reward: 1}
      - {name: compound, cues: [A, $paired], duration: $T}
      - {name: alone, cues: [$alone], duration: $T}
      - {cues: [B], duration: $T, reward: 1}
  - name: exposure
    iti: $gap
    trials:
      - {cues: [X], duration: $T, count: 144}
  - name: test
    probe: true
    iti: $gap
    trials:
      - {name: test, cues: [B, X], duration: $T, count: 12}
contrasts:
  persistence:
    question: >-
      After many trials by itself, does an inhibitor still lower responding to a trained cue,
      compared with a cue that was merely unrewarded?
    phase: test
    more: {group: control}
    less: {group: inhibitor}
    source: Zimmer-Hart & Rescorla 1974
