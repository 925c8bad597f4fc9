name: dopamine_unblocking
description: Driving dopamine at an expected reward lets a blocked cue be learned.
topic: dopamine
# The finding is from the paper's abstract. Its rats' dopamine was driven and not recorded, so the
# question is about responding. The timings, the counts and the size of the clamp are ours.
vars: {T: 2 s, gap: {uniform: [20 s, 40 s]}}
agent: td
subjects: 4
groups:
  stimulated: {vars: {first: A, laser: [{at: reward, signal: 1}]}}
  blocked: {vars: {first: A, laser: []}}
  control: {vars: {first: C, laser: []}}
phases:
  - name: element
    iti: $gap
    trials:
      - {name: element, cues: [$first], duration: $T, reward: 1, count: 200}
  - name: compound
    iti: $gap
    clamp: $laser
    trials:
      - {cues: [A, X], duration: $T, reward: 1, count: 100}
  - name: test
    probe: true
    iti: $gap
    trials:
      - {name: test, cues: [X], duration: $T, count: 40}
contrasts:
  blocking:
    question: >-
      Does a cue draw less responding if it was trained beside a cue that already predicted the
      reward?
    phase: test
    more: {group: control}
    less: {group: blocked}
    source: Steinberg et al. 2013
  unblocking:
    question: >-
      Does a blocked cue draw more responding if dopamine was driven at the reward during compound
      training?
    phase: test
    more: {group: stimulated}
    less: {group: blocked}
    source: Steinberg et al. 2013
