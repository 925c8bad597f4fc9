name: downward_unblocking
description: An added cue escapes blocking if the food is cut from two rewards to one.
topic: competition
caution: Cutting the reward can make the added cue an inhibitor instead.
vars: {T: 10 s, gap: {uniform: [60 s, 180 s]}}
agent: competitive
subjects: 24
groups:
  downshift: {vars: {first_rewards: [$T / 2, $T]}}
  control: {vars: {first_rewards: [$T]}}
phases:
  - name: element
    iti: $gap
    trials:
      - {cues: [A], duration: $T, reward: {at: $first_rewards}, count: 100}
  - name: compound
    iti: $gap
    trials:
      - {cues: [A, B], duration: $T, reward: 1, count: 100}
  - name: test
    probe: true
    iti: $gap
    trials:
      - {name: test, cues: [B], duration: $T, count: 20}
contrasts:
  downward_unblocking:
    question: >-
      Does a cue added to a trained one draw more responding if the food was cut when it was added
      than if the food stayed the same?
    phase: test
    more: {group: downshift}
    less: {group: control}
    source: Dickinson et al. 1976
