"""Agents that decide when to ask, and learn.

`presets.PRESETS` holds the agents by name, and `rules` the formulas by which they choose.
"""
