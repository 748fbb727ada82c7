"""Choosing a degree by cross-validation."""
