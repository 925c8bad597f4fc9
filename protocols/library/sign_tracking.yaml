name: sign_tracking
description: A lever that only signals food comes to be pressed, or sends the rat to the magazine.
topic: procedures
agent: actor_critic
subjects: 12
responses: [magazine, lever]
phases:
  - days: 2
    phases:
      - {name: settling, available: [magazine], until: {time: 5 min}}
      - name: magazine
        available: [magazine]
        background: {every: {uniform: [15 s, 45 s]}}
        until: {rewards: 50}
  - name: conditioning
    days: 5
    available: [magazine]
    iti: {uniform: [30 s, 150 s]}
    trials: [{cues: lever_out, available: [magazine, lever], duration: 8 s, reward: 1, count: 25}]
requires:
  pellets_a_day: {each: enter, has: reward, until: leave, count: 25, phase: conditioning}
  pellet_follows_lever: {each: {restore: lever}, has: reward, within: [8 s, 8 s]}
  no_press_while_in: {each: {response: lever}, has: {restore: lever}, within: [-8 s, 0 s]}
contrasts:
  sign_tracking:
    question: >-
      Is a lever that only signals food pressed more at the end of training than at its start?
    measure: responses
    response: lever
    more: {last: 25}
    less: {first: 3}
  goal_tracking:
    question: >-
      Does a lever that only signals food draw more magazine entries at the end of training than at
      its start?
    response: magazine
    more: {last: 25}
    less: {first: 3}
