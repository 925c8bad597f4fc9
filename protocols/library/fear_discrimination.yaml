name: fear_discrimination
description: Rats freeze to a tone that ends in shock more than to one that does not, and less once the shocks stop.
topic: procedures
vars: {gap: {uniform: [20 s, 119 s]}, long_gap: {uniform: [100 s, 119 s]}}
agent: rescorla_wagner
subjects: 12
responses: [freezing]
outcomes: {shock: {value: -1, elicits: freezing}}
phases:
  - name: habituation
    days: 1
    lead_in: 120 s
    iti: $gap
    lead_out: $gap
    trials: [{cues: high, duration: 30 s}, {cues: low, duration: 30 s}]
    until: {trials: 10}
  - name: conditioning
    days: 1
    lead_in: 10 s
    iti: $long_gap
    lead_out: $long_gap
    trials: [{cues: high, duration: 30 s, reward: {at: 28 s}}, {cues: low, duration: 28 s}]
    until: {trials: 10}
  - name: extinction
    days: 2
    lead_in: 120 s
    iti: $gap
    lead_out: $gap
    trials: [{cues: high, duration: 30 s, count: 5}]
requires:
  first_tone: {each: enter, has: {cue_on: high}, within: [120 s, 120 s], phase: [habituation, extinction]}
  none_before: {each: enter, has: cue_on, within: [0 s, 120 s], count: 1, phase: [habituation, extinction]}
  first_tone_of_day_2: {each: enter, has: {cue_on: high}, within: [10 s, 10 s], phase: conditioning}
  five_shocks: {each: enter, has: reward, until: leave, count: 5, phase: conditioning}
  no_other_shock: {each: enter, has: reward, until: leave, count: 0, phase: [habituation, extinction]}
  shock_ends_tone: {each: reward, has: {cue_on: high}, within: [-28 s, -28 s]}
  last_gap: {each: leave, has: cue_off, within: [-119 s, -20 s]}
contrasts:
  discrimination:
    question: >-
      By the end of conditioning, does the tone that ends in shock draw more freezing than the one
      that does not?
    phase: conditioning
    between: [0 s, 28 s]
    last: 3
    more: {trial_type: high}
    less: {trial_type: low}
  extinction:
    question: >-
      Does the tone that ended in shock draw less freezing at the end of extinction than at its
      start?
    phase: extinction
    more: {first: 2}
    less: {last: 2}
