"""Executors turn a goal point into steps and turns."""
