"""The maze: its layouts, rules, observations and pictures."""
