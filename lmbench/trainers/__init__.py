"""Trainers: what learns from prepared rows, and the clock that times it."""
