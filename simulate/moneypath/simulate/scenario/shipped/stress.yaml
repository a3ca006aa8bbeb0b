version: 1
description: A small book that uses every kind of call. `stress` starts from it, and draws the rest.
book:
  lengths: [3000, 9000, 500, 4000, 12000, 3400, 700, 5000]
  max_unit_chars: 4000
provider:
  models:
    editor: {input_usd_per_million: 2, output_usd_per_million: 8}
engine:
  stages:
    - name: draft
      reserve_usd: 0.03
      cost_usd: {lognormal: {mean: 0.01, cv: 0.5}}
    - name: edit
      model: editor
      max_tokens: 8000
      input_tokens: {exponential: {mean: 500}}
      input_tokens_per_char: 0.7
      output_tokens_per_char: {empirical: [0.5, 1, 3]}
  repair:
    <<: &side {reserve_usd: 0.01, cost_usd: {uniform: {low: 0, high: 0.012}}, budget_usd: 0.03}
    share: 0.3
  escalation: {<<: *side, share: 0.3}
  terminology: {<<: *side, batches: 4}
  classification: {<<: *side, batches: 2}
