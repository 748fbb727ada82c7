"""The solvers. Each takes a `ScaledProblem` and returns a `Solution`."""
