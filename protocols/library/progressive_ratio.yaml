name: progressive_ratio
description: Each pellet costs more pokes than the last, and a larger pellet is worked for longer.
topic: procedures
vars:
  size: 1
  ratios: [  # Pellet k costs 5 exp(0.2 k) - 5 pokes, rounded.
    1, 2, 4, 6, 9, 12, 15, 20, 25, 32, 40, 50, 62, 77, 95, 118, 145, 178, 219, 268, 328, 402,
    492, 603, 737, 901, 1102, 1347, 1646, 2012, 2459, 3004, 3670, 4484, 5478, 6692,
    8175, 9986, 12198, 14900, 18200, 22230, 27153, 33166, 40510]
agent: actor_critic
subjects: 12
responses: [left, right]
groups:
  usual: {}
  larger: {vars: {size: 2}}
phases:
  - name: test
    schedules: {left: {fr: $ratios, size: $size}, right: extinction}
    until: {no_reward: 30 min}
requires:
  left_pays: {each: reward, has: {response: left}, within: [0 s, 0 s]}
  stays_after_a_pellet: {each: reward, has: leave, within: [0 s, 30 min - 0.001 ms], count: 0}
contrasts:
  breakpoint:
    question: >-
      Is the breakpoint higher for a pellet of size $($size for more) than for one of size
      $($size for less)?
    measure: breakpoint
    more: {group: larger}
    less: {group: usual}
  active_side:
    question: Do more of the pokes go to the side that pays than to the side that does not?
    measure: share
    group: usual
    more: {response: left}
    less: {response: right}
