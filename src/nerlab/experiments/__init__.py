"""Sweeps, the tweet study, and their plots."""
