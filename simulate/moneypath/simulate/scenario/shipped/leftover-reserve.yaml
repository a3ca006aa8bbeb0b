version: 1
description: After a crash, a ceiling that counts the dead process's reserve lets the engine pass the hold.
engine: {on_refusal: wait}
platform:
  ignore_leftover_reserve: false
  ceiling: plus-reserve
faults: {crash: 0.5, crash_seconds: 20}
