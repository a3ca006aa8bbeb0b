"""The reference engine and platform: the money rules, and the stores that apply them."""
