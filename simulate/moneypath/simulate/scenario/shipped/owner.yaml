version: 1
description: The system as built, with the owner's figures. It is also the built-in scenario.
seed: 1
book: {chapters: 30, units_per_chapter: 1}
engine:
  workers: 4
  on_refusal: cancel  # or drain, wait, shrink, clamp
  stages:             # the drafts are already bought
    - name: edit
      reserve_usd: 0.069828                       # measured
      cost_usd: 0.06                              # assumed
      seconds: {lognormal: {mean: 12, cv: 0.3}}   # assumed
platform:
  rate_usd: 0.03
  ceiling: chapters   # or floor, workers-floor, plus-reserve, volume, balance
  balance_usd: 100
