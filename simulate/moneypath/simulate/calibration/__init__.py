"""From a usage export, chapter lengths and a price list to a scenario."""
