"""Agents that decide when to ask, and learn."""
