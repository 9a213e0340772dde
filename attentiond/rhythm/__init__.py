"""Rhythm: coupled phase oscillators, and what entrains them (Barakova 2007)."""
