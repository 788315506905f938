"""Compiled loops. They take arrays, never a model."""
