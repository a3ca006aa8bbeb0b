"""The `moneypath` command: arguments in, a renderer out."""
