name: trial_spacing
description: The same pairings teach more when the gaps between them are longer.
topic: acquisition
# Both groups are tested with the same gaps.
vars: {T: 10 s, gap: {uniform: [60 s, 180 s]}}
agent: competitive
subjects: 12
groups:
  spaced: {vars: {I: 240 s}}
  massed: {vars: {I: 30 s}}
phases:
  - name: training
    iti: {uniform: [$I / 2, $I * 3 / 2]}
    trials:
      - {cues: [A], duration: $T, reward: 1, count: 36}
  - name: test
    probe: true
    iti: $gap
    trials:
      - {name: test, cues: [A], duration: $T, count: 12}
contrasts:
  trial_spacing:
    question: >-
      Does a cue draw more responding if its trials had gaps of about $($I for more) than of about
      $($I for less)?
    phase: test
    more: {group: spaced}
    less: {group: massed}
    source: Gibbon et al. 1977
