version: 1
description: A short book pays for its drafts, and its next run is dead. The reader is told the same of both.
book: {chapters: 6}
engine:
  stages:
    - {name: draft, reserve_usd: 0.03, cost_usd: 0.0135}  # both assumed
    - {name: edit, reserve_usd: 0.069828, cost_usd: 0.06}
