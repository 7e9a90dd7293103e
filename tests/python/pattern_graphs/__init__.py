"""Seeded random graphs, made of the patterns that the rules look for and of their near misses.

A motif is a function under `@motif` that adds one pattern to a `Builder` and returns its results.
Each family of rules has a file of them. `trial` tries one seed, and `campaign` many.
"""
