name: latent_inhibition_context
description: A cue first seen without food is learned faster if the context has changed.
topic: pre-exposure and attention
# Every subject knows both cues and both contexts equally well.
vars: {T: 10 s, gap: {uniform: [60 s, 180 s]}}
agent: latent_cause
subjects: 12
groups:
  same: {vars: {trained: A}}
  changed: {vars: {trained: B}}
phases:
  - days: 4
    phases:
      - name: exposure here
        context: here
        iti: $gap
        trials:
          - {cues: [A], duration: $T, count: 12}
      - name: exposure there
        context: there
        iti: $gap
        trials:
          - {cues: [B], duration: $T, count: 12}
  - name: test
    context: here
    iti: $gap
    trials:
      - {name: test, cues: [$trained], duration: $T, reward: 1, count: 16}
contrasts:
  context_specificity:
    question: >-
      While a familiar cue is being paired with food, does it draw more responding if it was first
      seen in another context than in this one?
    phase: test
    more: {group: changed}
    less: {group: same}
    source: Channell & Hall 1983
