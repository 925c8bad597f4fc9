name: dopamine_shift
description: In learning, dopamine moves back from the reward to the cue by degrees.
topic: dopamine
# The finding is from the paper's abstract. The timings are unchecked, and the contrasts are ours:
# a signal that moves by degrees reaches the cue's offset before its onset.
vars: {n: 400}
agent: belief_td
subjects: 4
phases:
  - name: training
    iti: {uniform: [10 s, 20 s]}
    trials:
      - {cues: {A: {for: 1 s}}, duration: 3 s, reward: 1, count: $n}
contrasts:
  offset_first:
    question: Early in learning, is there more dopamine at the cue's offset than at its onset?
    measure: signal
    first: 100
    more: {at: {cue_off: A}}
    less: {at: {cue_on: A}}
    source: Amo et al. 2022
  onset_last:
    question: Late in learning, is there more dopamine at the cue's onset than at its offset?
    measure: signal
    last: 100
    more: {at: {cue_on: A}}
    less: {at: {cue_off: A}}
    source: Amo et al. 2022
