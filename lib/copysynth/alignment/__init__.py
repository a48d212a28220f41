"""Forced alignment: aligners, degradations, file formats and scoring by FA-Bench's rules."""
