"""Gradient descent on the mean squared error."""

from polylab.fitting.descent.optimizer import gradient_descent
from polylab.fitting.descent.result import Descent

__all__ = ["Descent", "gradient_descent"]
