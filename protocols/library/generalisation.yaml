name: generalisation
description: Responding falls as a colour moves away from the one that was rewarded.
topic: discrimination
vars: {T: 10 s, gap: {uniform: [60 s, 180 s]}, width: 15}
agent: rescorla_wagner
subjects: 12
dimensions: {hue: {width: $width}}
stimuli:
  nm490: {at: {hue: 490}}
  nm520: {at: {hue: 520}}
  nm550: {at: {hue: 550}}
  nm580: {at: {hue: 580}}
  nm610: {at: {hue: 610}}
phases:
  - name: training
    iti: $gap
    trials:
      - {cues: [nm550], duration: $T, reward: 1, count: 100}
  - name: test
    probe: true
    order: shuffled
    until: {trials: 40}
    iti: $gap
    trials:
      - {cues: [nm490], duration: $T}
      - {cues: [nm520], duration: $T}
      - {cues: [nm550], duration: $T}
      - {cues: [nm580], duration: $T}
      - {cues: [nm610], duration: $T}
contrasts:
  decrement:
    question: Does the rewarded colour draw more responding than the colours next to it?
    phase: test
    more: {trial_type: nm550}
    less: {trial_type: [nm520, nm580]}
    source: Guttman & Kalish 1956
  generalisation:
    question: Do colours near the rewarded one draw more responding than colours far from it?
    phase: test
    more: {trial_type: [nm520, nm580]}
    less: {trial_type: [nm490, nm610]}
    source: Guttman & Kalish 1956
