version: 1
description: Eight workers double the wall. Try others with --set engine.workers=N.
book: {chapters: 30}
engine: {workers: 8}
