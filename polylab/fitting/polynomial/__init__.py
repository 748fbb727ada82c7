"""Polynomials: their bases, roots and printed forms."""
