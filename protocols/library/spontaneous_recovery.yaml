name: spontaneous_recovery
description: An extinguished response returns after a week's rest.
topic: extinction
# Both groups are tested equally long after training.
vars: {T: 10 s, gap: {uniform: [60 s, 180 s]}}
agent: latent_cause
subjects: 12
groups:
  delayed: {vars: {before: 1 day, after: 7 days}}
  immediate: {vars: {before: 8 days, after: 0 s}}
phases:
  - name: training
    iti: $gap
    trials:
      - {cues: [A], duration: $T, reward: 1, count: 48}
  - {name: first rest, rest: $before}
  - name: extinction
    iti: $gap
    trials:
      - {cues: [A], duration: $T, count: 48}
  - {name: second rest, rest: $after}
  - name: test
    probe: true
    iti: $gap
    trials:
      - {name: test, cues: [A], duration: $T, count: 12}
contrasts:
  spontaneous_recovery:
    question: >-
      Does a cue draw more responding $($after for more) after extinction than straight after it?
    phase: test
    more: {group: delayed}
    less: {group: immediate}
    source: Rescorla 2004
