version: 1
description: Broken answers are billed and retried, and the ledger sees only the retry.
engine: {on_refusal: wait}
platform: {ceiling: plus-reserve}
provider: {broken: 0.2}  # assumed
