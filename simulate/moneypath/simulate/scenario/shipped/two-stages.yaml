version: 1
description: A draft and an edit for each chapter, with costs that vary. Only the edit's reserve is measured.
book: {chapters: 60}
engine:
  stages:
    - name: draft
      reserve_usd: 0.03
      cost_usd: {lognormal: {mean: 0.015, cv: 0.3}}
    - name: edit
      reserve_usd: 0.069828
      cost_usd: {lognormal: {mean: 0.04, cv: 0.25}}
platform: {rate_usd: 0.03, balance_usd: 100}
