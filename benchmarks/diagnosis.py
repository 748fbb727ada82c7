"""How often the checker explains a wrong answer: `python -m benchmarks.diagnosis [-v] FILE...`.

A file in benchmarks/answers/ has a line `## exercise id: what the answer does` above each answer,
which is a value, a function's body, or whole definitions. With -v, every message is printed.
"""

import ast
import inspect
import re
import sys
import time
from collections import Counter
from pathlib import Path
from textwrap import indent

from polylab import reference
from polylab.exercises.display import Feedback
from polylab.exercises.grading import grade_answer
from polylab.exercises.registry import EXERCISES

# The learner has written these in earlier exercises.
HELPERS = "\n".join(
    map(
        inspect.getsource,
        [
            reference.evaluate_polynomial,
            reference.compute_mse,
            reference.compute_r2,
            reference.build_design_matrix,
            reference.solve_normal_equation,
            reference.compute_gradient,
        ],
    )
)
# A message that names neither a cause nor a location.
GENERIC = re.compile(
    r"Work through this small input.*|It is right for \d+ of the.*"
    r"|Your code stopped with an error\.|`[^`]*` is (not it|too high|too low)\. `lab\.hint.*"
)


def grade_text(exercise_id: str, text: str) -> Feedback:
    exercise = EXERCISES[exercise_id]
    name = exercise.answer_name
    if not exercise.cases:
        code = f"{name} = {text}"
    elif isinstance(last := ast.parse(text).body[-1], ast.FunctionDef | ast.ClassDef):
        code = f"{text}\n{name} = {last.name}"
    else:
        code = f"{exercise.stub_code.splitlines()[0]}\n{indent(text, '    ')}"
    return grade_answer(exercise, exercise.evaluate_code(f"{HELPERS}\n{code}"))


def measure_file(path: Path, verbose: bool) -> None:
    counts, durations = Counter(), []
    for block in re.split(r"^## ", path.read_text(encoding="utf-8"), flags=re.M)[1:]:
        label, text = block.split("\n", 1)
        start = time.perf_counter()
        feedback = grade_text(label.partition(":")[0], text)
        durations.append(time.perf_counter() - start)
        outcome = feedback.status
        if outcome == "failed":
            outcome = "generic" if GENERIC.fullmatch(feedback.summary) else "explained"
        counts[outcome] += 1
        if verbose:
            print(f"{outcome:9} {label} => {'' if outcome == 'passed' else feedback.summary}")
    shares = ", ".join(f"{n} {key} ({n / counts.total():.0%})" for key, n in counts.most_common())
    median = sorted(durations)[len(durations) // 2]
    print(f"{path.name}: {shares}; median {median * 1000:.0f} ms, longest {max(durations):.1f} s")


if __name__ == "__main__":
    paths = [Path(argument) for argument in sys.argv[1:] if argument != "-v"]
    for answers_path in paths or sorted((Path(__file__).parent / "answers").glob("*.txt")):
        measure_file(answers_path, "-v" in sys.argv)
