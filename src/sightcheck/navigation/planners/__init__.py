"""Planners only propose; the harness decides what runs."""
