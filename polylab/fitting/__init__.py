"""Fitting polynomials. To follow the default fit, start at `least_squares`."""
