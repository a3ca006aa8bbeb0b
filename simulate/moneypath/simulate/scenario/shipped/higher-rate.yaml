version: 1
description: A rate of five cents, which moves the wall and leaves it standing.
platform: {rate_usd: 0.05}
