"""Intervals and significance tests. They work on counts, never on the items themselves."""
