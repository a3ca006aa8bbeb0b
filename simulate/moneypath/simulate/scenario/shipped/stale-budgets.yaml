version: 1
description: Sub-budgets that fitted July's prices, after those prices rose 4.47 times.
provider: {price_factor: 4.47}
platform: {ceiling: balance}
engine:  # at July's prices; all assumed but the edit's reserve, which is today's divided by 4.47
  stages:
    - {name: edit, reserve_usd: 0.015621, cost_usd: 0.0134}
  terminology: {reserve_usd: 0.004, cost_usd: 0.003, batches: 10, budget_usd: 0.05}
  classification: {reserve_usd: 0.002, cost_usd: 0.001, batches: 10, budget_usd: 0.025}
  repair: {reserve_usd: 0.005, cost_usd: 0.004, share: 0.3, budget_usd: 0.08}
