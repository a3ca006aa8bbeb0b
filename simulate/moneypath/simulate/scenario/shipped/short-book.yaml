version: 1
description: A book of nine chapters, whose very first run is dead.
book: {chapters: 9}
