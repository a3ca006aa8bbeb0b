version: 1
description: Without the spend bound, a run that is settled late pays for the next run too.
platform: {spend_bound: false}
faults: {late_settlement: 1}
