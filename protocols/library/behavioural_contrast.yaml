name: behavioural_contrast
description: Pressing during one cue speeds up when pressing during the other stops paying.
topic: operant
vars: {T: 60 s, interval: 30 s}
agent: actor_critic
subjects: 12
groups:
  shifted: {vars: {other: {extinction: true, during: B}}}
  control: {vars: {other: {vi: $interval, during: B}}}
phases:
  - name: baseline
    days: 3
    schedules: {response: [{vi: $interval, during: A}, {vi: $interval, during: B}]}
    until: {trials: 30}
    iti: 0 s
    trials: [{cues: [A], duration: $T}, {cues: [B], duration: $T}]
  - name: test
    days: 2
    schedules: {response: [{vi: $interval, during: A}, $other]}
    until: {trials: 30}
    iti: 0 s
    trials: [{cues: [A], duration: $T}, {cues: [B], duration: $T}]
contrasts:
  contrast:
    question: Is there more pressing during one cue if pressing during the other has stopped paying?
    measure: responses
    phase: test
    trial_type: A
    more: {group: shifted}
    less: {group: control}
    source: Reynolds 1961
