"""Freeway, on the real emulator and on a frame-exact model of it."""
