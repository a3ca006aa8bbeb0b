version: 1
description: Chapters so cheap that one run finishes the book, and never meets the wall.
book: {chapters: 15}
engine:
  stages:
    - {name: edit, reserve_usd: 0.069828, cost_usd: 0.015}
