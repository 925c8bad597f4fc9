name: bandit_reversal
description: Choices go to the likelier of two rewards, and follow when the chances are swapped.
topic: operant
vars: {high: 0.8, low: 0.2, block: 80}
agent: q_learning
subjects: 12
responses: [left, right]
phases:
  - name: acquisition
    iti: 5 s
    trials:
      - {duration: 60 s, choice: {left: $high, right: $low}, count: $block}
  - name: reversal
    iti: 5 s
    trials:
      - {duration: 60 s, choice: {left: $low, right: $high}, count: $block}
  - name: second_reversal
    iti: 5 s
    trials:
      - {duration: 60 s, choice: {left: $high, right: $low}, count: $block}
contrasts:
  reversal:
    question: >-
      Once the left side's chance of reward has gone from $($high * 100%) to $($low * 100%), is it
      chosen less often than before?
    measure: choice
    response: left
    last: 30
    more: {phase: acquisition}
    less: {phase: reversal}
    source: Samejima et al. 2005
  second_reversal:
    question: >-
      Once the left side's chance of reward has gone back from $($low * 100%) to $($high * 100%), is
      it chosen more often again?
    measure: choice
    response: left
    last: 30
    more: {phase: second_reversal}
    less: {phase: reversal}
    source: Samejima et al. 2005
