name: peak_shift
description: After a discrimination, the most responding is to a colour beyond the rewarded one.
topic: discrimination
vars: {T: 10 s, gap: {uniform: [60 s, 180 s]}}
agent: pearce
subjects: 12
dimensions: {hue: {width: 15}}
stimuli:
  nm540: {at: {hue: 540}}
  nm550: {at: {hue: 550}}
  nm560: {at: {hue: 560}}
groups:
  discrimination: {vars: {unrewarded: [nm560]}}
  control: {vars: {unrewarded: []}}
phases:
  - name: training
    order: shuffled
    until: {trials: 240}
    iti: $gap
    trials:
      - {cues: [nm550], duration: $T, reward: 1}
      - {name: unrewarded, cues: $unrewarded, duration: $T}
  - name: test
    probe: true
    order: shuffled
    until: {trials: 36}
    iti: $gap
    trials:
      - {cues: [nm540], duration: $T}
      - {cues: [nm550], duration: $T}
      - {cues: [nm560], duration: $T}
contrasts:
  shifted:
    question: >-
      After discrimination training, does a colour on the far side from the unrewarded one draw more
      responding than the rewarded colour itself?
    phase: test
    group: discrimination
    more: {trial_type: nm540}
    less: {trial_type: nm550}
    source: Hanson 1959
  unshifted:
    question: >-
      With no discrimination training, does the rewarded colour draw more responding than the colour
      next to it?
    phase: test
    group: control
    more: {trial_type: nm550}
    less: {trial_type: nm540}
    source: Hanson 1959
