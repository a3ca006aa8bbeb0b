version: 1
description: A run that bought two units also finishes two that an earlier run began.
book: {chapters: 8}
engine:
  workers: 1
  on_refusal: wait
  stages:
    - {name: draft, reserve_usd: 0.03, cost_usd: 0.02}
    - {name: edit, reserve_usd: 0.069828, cost_usd: 0.06}
platform: {pass_max_units: true, rate_usd: 0.05}
# The first run can pay for its two drafts and no edit. Then prices fall, and the second can pay for more.
provider:
  price_changes: [{after_seconds: 300, factor: 0.25}]
readers: [{chapters_per_run: 2, think_seconds: 600}]
