"""Freezing a study into a plan: every input, model and setting identified, and every key listed."""
