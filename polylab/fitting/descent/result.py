"""`Descent`: the record of a gradient descent."""

from dataclasses import dataclass
from functools import cached_property

from polylab._utils import validation
from polylab._utils.arrays import Array
from polylab._utils.formatting import format_count
from polylab._utils.pickling import State, VersionedState
from polylab.fitting.descent.quadratic_loss import QuadraticLoss
from polylab.fitting.model import Fit
from polylab.fitting.polynomial.bases import ScaledBasis
from polylab.fitting.solvers.gram import solve_gram
from polylab.fitting.solvers.problem import FitOptions, ScaledProblem
from polylab.fitting.solvers.scaling import scale_problem

PLAIN_FIELDS = ("path", "loss", "rate", "max_rate", "converged", "diverged")


@dataclass(eq=False, repr=False)
class Descent(VersionedState):
    """The result of `gradient_descent`.

    Attributes
    ----------
    path : ndarray of shape (steps + 1, degree + 1)
        θ at the start and after each step, in the chosen basis. It ends early if the loss
        overflows.
    loss : ndarray of shape (steps + 1,)
        The mean squared error at each θ of `path`.
    rate : float
        The learning rate that was used.
    max_rate : float
        The stable limit for full batches, 2(1 + momentum) / λmax.
    converged, diverged : bool
        How it ended. Both are False if it stopped on the way to the minimum.

    Examples
    --------
    >>> import polylab as lab
    >>> descent = lab.gradient_descent([0, 1, 2], [1, 3, 5], 1, rate=1.5, steps=100)
    >>> descent.diverged, round(descent.max_rate, 6)
    (True, 1.0)
    """

    path: Array
    loss: Array
    rate: float
    max_rate: float
    converged: bool
    diverged: bool
    _quadratic_loss: QuadraticLoss
    _problem: ScaledProblem

    @property
    def steps(self) -> int:
        """The number of steps taken."""
        return len(self.loss) - 1

    @property
    def hessian(self) -> Array:
        """The second derivatives of the loss, in the chosen basis."""
        return self._quadratic_loss.hessian.copy()

    @property
    def condition(self) -> float:
        """The Hessian's largest eigenvalue over its smallest."""
        return self._quadratic_loss.condition

    @property
    def minimum(self) -> Array:
        """The θ with the least loss, in the chosen basis."""
        return self._quadratic_loss.find_minimum()

    @cached_property
    def min_loss(self) -> float:
        """The loss at `minimum`."""
        return Fit(self._problem.points, self._problem.options, solve_gram(self._problem)).mse

    @cached_property
    def fit(self) -> Fit:
        """The `Fit` at the last step, in the data's units. It raises after divergence."""
        if self.diverged:
            raise ValueError(f"The descent diverged, so there is no model. {self._get_advice()}")
        return self.fit_at(self.steps)

    def fit_at(self, step: int) -> Fit:
        """Get the model after some number of steps.

        Parameters
        ----------
        step : int
            From 0, the start, to `steps`.

        Returns
        -------
        Fit
            In the data's units.

        Raises
        ------
        ValueError
            If `step` is out of range.

        Examples
        --------
        >>> import polylab as lab
        >>> lab.gradient_descent([0, 1, 2], [1, 3, 5], 1, rate=0.25).fit_at(1).coef.round(6)
        array([0.5, 1. ])
        """
        step = validation.check_integer(step, "step", 0, self.steps)
        coef = self._quadratic_loss.basis.convert_to_powers(self.path[step])
        at_minimum = self.converged and step == self.steps
        solution = self._problem.build_solution(coef)._replace(at_minimum=at_minimum)
        return Fit(self._problem.points, self._problem.options, solution)

    def __repr__(self) -> str:
        start = f"Descent: {format_count(self.steps, 'step')} at rate {self.rate:.4g}"
        if self.diverged:
            return f"{start}, diverged. {self._get_advice()}"
        state = "converged" if self.converged else "not converged"
        return f"{start}, {state}, loss {self.loss[-1]:.4g}"

    def _get_advice(self) -> str:
        if self.rate >= self.max_rate:
            return f"Use a rate below the stable limit, {self.max_rate:.4g}."
        return (
            f"Small batches need a rate well below the full-batch limit, {self.max_rate:.4g}: "
            "lower the rate or raise batch_size."
        )

    def _get_state(self) -> State:
        return {name: getattr(self, name) for name in PLAIN_FIELDS} | {
            "points": self._problem.points._asdict(),
            "basis": self._quadratic_loss.basis._asdict(),
            "offset": self._quadratic_loss.offset,
        }

    def _set_state(self, state: State) -> None:
        vars(self).update({name: state[name] for name in PLAIN_FIELDS})
        points, degree = validation.Points(**state["points"]), self.path.shape[1] - 1
        basis = ScaledBasis(**state["basis"])
        self._quadratic_loss = QuadraticLoss(basis, points.x, points.y, degree, state["offset"])
        self._problem = scale_problem(points, FitOptions(degree))
