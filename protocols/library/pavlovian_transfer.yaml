name: pavlovian_transfer
description: A cue for food speeds up pressing that was trained without it, unlike a cue that was never rewarded.
topic: operant
vars: {T: 20 s, gap: {uniform: [60 s, 180 s]}, interval: 30 s}
agent: actor_critic
subjects: 12
groups:
  paired: {vars: {signal: [tone], other: [light]}}
  unpaired: {vars: {signal: [light], other: [tone]}}
phases:
  - name: conditioning
    order: shuffled
    iti: $gap
    trials:
      - {name: rewarded, cues: $signal, duration: $T, reward: 1, count: 24}
      - {name: unrewarded, cues: $other, duration: $T, count: 24}
  - name: pressing
    days: 3
    schedules: {response: {vi: $interval}}
    until: {time: 30 min}
  - name: test
    probe: true
    schedules: {response: extinction}
    iti: $gap
    trials:
      - {name: test, cues: [tone], duration: $T, count: 8}
contrasts:
  transfer:
    question: Does a tone raise pressing more if it was paired with food than if it was not?
    phase: test
    more: {group: paired}
    less: {group: unpaired}
    source: Estes 1948 (unchecked)
