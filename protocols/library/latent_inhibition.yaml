name: latent_inhibition
description: A cue first seen without food is slow to be learned.
topic: pre-exposure and attention
# A new cue may draw more responses only for being new. `learned` asks that they grow with pairings.
vars: {T: 10 s, gap: {uniform: [60 s, 180 s]}, trials: 40}
agent: pearce_kaye_hall
subjects: 24
groups:
  preexposed: {vars: {seen: A}}
  control: {vars: {seen: C}}
phases:
  - name: preexposure
    iti: $gap
    trials:
      - {name: seen, cues: [$seen], duration: $T, count: 50}
  - name: test
    iti: $gap
    trials:
      - {name: test, cues: [A], duration: $T, reward: 1, count: $trials}
contrasts:
  latent_inhibition:
    question: >-
      While a cue is being paired with food, does it draw less responding if it was first seen
      without food?
    phase: test
    more: {group: control}
    less: {group: preexposed}
    source: Lubow & Moore 1959
  learned:
    question: >-
      Does a new cue draw more responding at the end of its pairings with food than at their start?
    phase: test
    group: control
    more: {last: 2}
    less: {first: 2}
    source: Lubow & Moore 1959 (unchecked)
