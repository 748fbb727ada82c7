"""Explanations of a failure that is not among the exercise's declared mistakes."""
