name: delay_discounting
description: Four pellets are chosen over one less often, the longer the rat must wait for them.
topic: procedures
vars:
  days: 3
  poke: {for: 10 s, to: end, when: {magazine: levers}}
  now: {to: end, reward: 1}
  later: {to: end, reward: {size: 4, delay: $delay}}
  forced:
    - {name: small, steps: {poke: $poke, levers: {available: $small, for: 10 s, when: {$small: $now}}}}
    - {name: large, steps: {poke: $poke, levers: {available: $large, for: 10 s, when: {$large: $later}}}}
  free:
    - name: free
      count: 10
      steps:
        poke: $poke
        levers: {available: [left, right], for: 10 s, when: {$small: $now, $large: $later}}
agent: actor_critic
subjects: 12
responses: [magazine, left, right]
counterbalance: [{small: left, large: right}, {small: right, large: left}]
phases:
  - days: $days
    phases:
      - &forced {name: forced 0, vars: {delay: 0 s}, period: 100 s, available: magazine, trials: $forced, order: shuffled}
      - &free {name: free 0, vars: {delay: 0 s}, period: 100 s, available: magazine, trials: $free}
      - {<<: *forced, name: forced 10, vars: {delay: 10 s}}
      - {<<: *free, name: free 10, vars: {delay: 10 s}}
      - {<<: *forced, name: forced 20, vars: {delay: 20 s}}
      - {<<: *free, name: free 20, vars: {delay: 20 s}}
      - {<<: *forced, name: forced 40, vars: {delay: 40 s}}
      - {<<: *free, name: free 40, vars: {delay: 40 s}}
      - {<<: *forced, name: forced 60, vars: {delay: 60 s}}
      - {<<: *free, name: free 60, vars: {delay: 60 s}}
requires:
  sixty_trials: {each: enter, has: trial_start, until: leave, count: 60}
  on_time: {each: enter, has: trial_start, within: [5900 s, 5900 s]}
  never_early: {each: trial_start, has: trial_start, within: [0 s, 99.999999 s], count: 0}
  one_press: {each: trial_start, has: {response: [left, right]}, within: [0 s, 100 s], count: [0, 1]}
  poke_first: {each: {response: [left, right]}, has: {step: levers}, within: [-10 s, 0 s]}
  longest_wait: {each: {response: $large}, has: reward, within: [60 s, 60 s], phase: [forced 60, free 60]}
contrasts:
  discounting:
    question: >-
      Is the larger reward chosen less often at the longest delay than when it comes at once?
    measure: choice
    response: $large
    more: {phase: free 0}
    less: {phase: free 60}
