version: 1
description: The whole balance is on hold for one book, so another must wait.
platform: {ceiling: balance}
readers: [{books: 2}]
