"""The doc gate, its audit and the contract check."""
