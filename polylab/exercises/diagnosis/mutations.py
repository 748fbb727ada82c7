"""Small changes to a function's syntax tree, each of which would repair one kind of fault."""

import ast
import copy
import itertools
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from polylab.exercises.source import Definition

OPERATOR_GROUPS = [
    (ast.Add, ast.Sub, ast.Mult, ast.Div),
    (ast.Mult, ast.MatMult, ast.Pow),
    (ast.Div, ast.FloorDiv),
    (ast.BitAnd, ast.BitOr),
    (ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq),
]
FUNCTION_GROUPS = [
    ("sum", "mean", "median", "max", "min"),
    ("std", "var", "mean"),
    ("min", "max", "argmin", "argmax"),
    ("zeros", "ones"),
    ("zeros_like", "ones_like"),
    ("append", "extend"),
    ("array", "column_stack", "vstack", "hstack"),
    ("sqrt", "square", "abs"),
]
# What may be missing around an expression, which each template calls `_`.
WRAPPERS = {
    "_ + 1": "{} is off by one",
    "_ - 1": "{} is off by one",
    "_.T": "{} needs transposing",
    "-_": "{} has the wrong sign",
    "~_": "{} selects the opposite rows",
    "_()": "{} needs brackets, to call it",
    "_[::-1]": "{} is in reverse order",
    "abs(_)": "{} can be negative, and only its size matters",
    "_ ** 2": "a square is missing at {}",
    "_ ** 0.5": "a square root is missing at {}",
    "2 * _": "a constant factor is missing at {}",
    "_ / 2": "{} is too large by a constant factor",
    "len(_)": "{} is an array, where its length is needed",
    "range(_)": "{} is a number, where a range is needed",
    "_.sum()": "{} still has to be added up",
    "_.mean()": "{} still has to be averaged",
    "_.max()": "{} has many entries, and only one of them is needed",
    "_[0]": "{} has several parts, and only one of them is needed",
    "_[:, None]": "{} is flat, and needs to be a column",
    "_.diagonal()": "{} is a whole matrix, and only its diagonal is needed",
    "np.array(_)": "{} is a list, where an array is needed",
    "np.linalg.inv(_)": "{} has not been inverted",
}


class Mutation(NamedTuple):
    """Replacements for some nodes, the faulty one first, and the fault that they would repair.

    An expression is replaced by a node or by source text, and a statement by a list of statements.
    """

    replacements: dict[Any, Any]
    description: str


type Generator = Callable[[Definition], Iterator[Mutation]]


def list_generators(solution_expressions: list[str]) -> list[Generator]:
    """Return the generators, the most specific first, since a fault often has several repairs."""

    def replace_with_solution(tree: Definition) -> Iterator[Mutation]:
        # The smallest faulty expression says most, but `x.max()` is clearer than its `x`.
        owners = {node.value for node in ast.walk(tree) if isinstance(node, ast.Attribute)}
        nodes = [node for node in _list_parts(tree) if node not in owners]
        # A variable's definition is a better place to look than its use.
        assigned = _list_local_names(tree)[len(tree.args.args) :]
        nodes = [node for node in nodes if getattr(node, "id", "") not in assigned]
        for node in sorted(nodes, key=lambda node: len(ast.unparse(node))):
            for expression in solution_expressions:
                yield Mutation({node: expression}, f"{_quote(node)} is not the quantity needed")

    return [
        *(_mutate_calls, _rearrange_operands, _mutate_operators, _mutate_names, _mutate_statements),
        *(_wrap_expressions, replace_with_solution),
    ]


def _quote(node: ast.AST) -> str:
    return f"`{ast.unparse(node).splitlines()[0]}`"


def _list_body(tree: Definition) -> list[Any]:
    return tree.body if isinstance(tree.body, list) else [tree.body]


def _list_expressions(tree: Definition) -> list[Any]:
    """Return the expressions that are read as values, without the names of called functions."""
    nodes = [node for root in _list_body(tree) for node in ast.walk(root)]
    callees = {node.func for node in nodes if isinstance(node, ast.Call)}
    return [
        node
        for node in nodes
        if isinstance(node, ast.expr)
        and not isinstance(node, ast.Slice | ast.Starred)
        and not isinstance(getattr(node, "ctx", None), ast.Store)
        and node not in callees
        and not re.fullmatch(r"(np|lab)(\.\w+)*", ast.unparse(node))
    ]


def _list_parts(tree: Definition) -> list[Any]:
    """Return the expressions other than a whole result, to replace which would locate nothing."""
    results = {node.value for node in ast.walk(tree) if isinstance(node, ast.Return)}
    return [node for node in _list_expressions(tree) if node not in {*results, *_list_body(tree)}]


def _list_local_names(tree: Definition) -> list[str]:
    names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
    assigned = [node.id for node in names if isinstance(node.ctx, ast.Store)]
    return list(dict.fromkeys([*(parameter.arg for parameter in tree.args.args), *assigned]))


def _list_alternatives(item: Any, groups: Any) -> list[Any]:
    others = [other for group in groups if item in group for other in group if other != item]
    return list(dict.fromkeys(others))


def _mutate_calls(tree: Definition) -> Iterator[Mutation]:
    for node in _list_expressions(tree):
        if isinstance(node, ast.Call):
            for call, description in _list_call_edits(node):
                yield Mutation({node: call}, description)
            for parameter in tree.args.args:
                count = ast.Call(ast.Name("len"), [ast.Name(parameter.arg)])
                call = copy.replace(node, args=[*node.args, count])
                yield Mutation({node: call}, f"{_quote(node)} lacks an argument for the length")


def _list_call_edits(call: ast.Call) -> Iterator[tuple[ast.expr, str]]:
    text, arguments, keywords = _quote(call), call.args, call.keywords
    name = getattr(call.func, "attr", None) or getattr(call.func, "id", "")
    owner = getattr(call.func, "value", ast.Name("np"))
    for other in _list_alternatives(name, FUNCTION_GROUPS):
        yield copy.replace(call, func=ast.Attribute(owner, other)), f"`{name}` is wrong in {text}"
    for first, second in itertools.combinations(range(len(arguments)), 2):
        swapped = list(arguments)
        swapped[first], swapped[second] = arguments[second], arguments[first]
        yield copy.replace(call, args=swapped), f"the arguments of {text} are in the wrong order"
    for inner in arguments[:1] or [owner]:
        yield inner, f"`{name}` does not belong in {text}"
    for extra in (*arguments, *keywords):
        shorter = copy.replace(call, args=[a for a in arguments if a is not extra])
        shorter.keywords = [keyword for keyword in keywords if keyword is not extra]
        yield shorter, f"{_quote(extra)} does not belong in {text}"
    for option, value in (("axis", 0), ("axis", 1), ("increasing", True)):
        options = [keyword for keyword in keywords if keyword.arg != option]
        options.append(ast.keyword(option, ast.Constant(value)))
        yield copy.replace(call, keywords=options), f"{text} needs the right `{option}=`"
    if len(arguments) == 1 and isinstance(inner := arguments[0], ast.BinOp):
        outside = copy.replace(inner, left=copy.replace(call, args=[inner.left]))
        yield outside, f"the brackets in {text} are misplaced"


def _rearrange_operands(tree: Definition) -> Iterator[Mutation]:
    for node in _list_expressions(tree):
        text = _quote(node)
        match node:
            case ast.BinOp():
                for expression, description in _list_operand_edits(node):
                    yield Mutation({node: expression}, description)
            case ast.UnaryOp(operand=inner) | ast.Attribute(value=inner, attr="T"):
                yield Mutation({node: inner}, f"{text} does one thing too many to {_quote(inner)}")
            case ast.Subscript(value=inner, slice=ast.Slice()):
                yield Mutation({node: inner}, f"the slice in {text} does not belong there")


def _list_operand_edits(node: ast.BinOp) -> Iterator[tuple[ast.expr, str]]:
    text, left, operator, right = _quote(node), node.left, node.op, node.right
    description = f"the two sides of {text} are in the wrong order"
    if isinstance(operator, ast.MatMult) and ast.unparse(right) == f"{ast.unparse(left)}.T":
        description += ". That product pairs the rows, and you need to pair the columns"
    elif isinstance(operator, ast.MatMult):
        factor = left.right if isinstance(left, ast.BinOp) else left
        transposed: ast.expr = ast.Attribute(factor, "T")
        if isinstance(left, ast.BinOp):
            transposed = copy.replace(left, right=transposed)
        yield copy.replace(node, left=transposed), f"{_quote(factor)} needs transposing in {text}"
    yield ast.BinOp(right, operator, left), description
    description = f"the brackets in {text} are missing or misplaced"
    if isinstance(left, ast.BinOp):
        yield copy.replace(left, right=ast.BinOp(left.right, operator, right)), description
    if isinstance(right, ast.BinOp):
        yield copy.replace(right, left=ast.BinOp(left, operator, right.left)), description
    # Moving a term inside `len` only cancels it, which is better described as a removal.
    if isinstance(left, ast.Call) and len(left.args) == 1 and ast.unparse(left.func) != "len":
        yield copy.replace(left, args=[ast.BinOp(left.args[0], operator, right)]), description
    for kept, removed in ((left, right), (right, left)):
        yield kept, f"{_quote(removed)} does not belong in {text}"


def _mutate_operators(tree: Definition) -> Iterator[Mutation]:
    for node in ast.walk(tree):
        match node:
            case ast.Compare(ops=[operator]) | ast.BinOp(op=operator) | ast.AugAssign(op=operator):
                for other in _list_alternatives(type(operator), OPERATOR_GROUPS):
                    if other is ast.Pow and isinstance(node, ast.AugAssign):
                        continue  # a repeated integer power soon takes hours in one operation
                    mutant: Any = copy.copy(node)
                    mutant.op, mutant.ops = other(), [other()]  # a Compare reads only `ops`
                    yield Mutation({node: mutant}, f"{_quote(node)} has a wrong operator")


def _mutate_names(tree: Definition) -> Iterator[Mutation]:
    local_names, nodes = _list_local_names(tree), _list_expressions(tree)
    uses = {name: [n for n in nodes if getattr(n, "id", "") == name] for name in local_names}
    for name, other in itertools.permutations(local_names, 2):
        replacements = dict.fromkeys(uses[name], other)
        for node in uses[name]:
            yield Mutation({node: other}, f"`{name}` is the wrong variable")
        if len(uses[name]) > 1:
            yield Mutation(replacements, f"`{name}` is the wrong variable, each time it is used")
        if uses[name] and uses[other]:
            replacements = replacements | dict.fromkeys(uses[other], name)
            yield Mutation(replacements, f"`{name}` and `{other}` have each other's roles")
    constants = [n for n in nodes if isinstance(getattr(n, "value", None), int | float)]
    for node in constants:
        equal = [n for n in constants if (n.value, n.lineno) == (node.value, node.lineno)]
        description = f"{_quote(node)} is the wrong value"
        for number in dict.fromkeys((0, 1, 2, -1, node.value + 1, node.value - 1)):
            for group in [[node], equal][: 1 + (len(equal) > 1)]:
                yield Mutation(dict.fromkeys(group, str(number)), description)
        for new in (*local_names, *(f"len({name})" for name in local_names)):
            yield Mutation({node: new}, f"{_quote(node)} is fixed, but should depend on the input")


def _mutate_statements(tree: Definition) -> Iterator[Mutation]:
    for parent in ast.walk(tree):
        body = getattr(parent, "body", None)
        statements = body if isinstance(body, list) else []
        for statement, following in itertools.zip_longest(statements, statements[1:]):
            for replacements, description in _list_statement_edits(statement, following):
                yield Mutation(replacements, f"{_quote(next(iter(replacements)))} {description}")


def _list_statement_edits(statement: Any, following: Any) -> Iterator[tuple[dict[Any, Any], str]]:
    match statement:
        case ast.For(body=body) | ast.While(body=body):
            # The moved statement is the first key, so that the message quotes it.
            loop = copy.replace(statement, body=body[:-1] or [ast.Pass()])
            yield {body[-1]: [], statement: [loop, body[-1]]}, "belongs after the loop"
            loop = copy.replace(statement, body=body[1:] or [ast.Pass()])
            yield {body[0]: [], statement: [body[0], loop]}, "belongs before the loop"
            if following:
                yield {following: [], body[-1]: [body[-1], following]}, "belongs inside the loop"
        case ast.Assign(targets=[ast.Name() | ast.Subscript() as target], value=value):
            total = ast.AugAssign(target, ast.Add(), value)
            yield {statement: [total]}, "replaces the value that it should add to"
            if isinstance(following, ast.For | ast.While):
                first = following.body[0]
                yield {statement: [], first: [statement, first]}, "belongs inside the loop"
        case ast.AugAssign(target=target, value=value):
            assignment = ast.Assign([target], value, lineno=0)
            yield {statement: [assignment]}, "updates the value that it should replace"
        case ast.Expr(value=ast.expr() as value):
            for name in [node for node in ast.walk(value) if isinstance(node, ast.Name)]:
                assignment = ast.Assign([name], value, lineno=0)
                yield {statement: [assignment]}, "computes a value and does not store it"
    if following:
        yield {statement: [following], following: [statement]}, "comes too early"
        yield {statement: []}, "does not belong there"


def _wrap_expressions(tree: Definition) -> Iterator[Mutation]:
    nodes, names = _list_expressions(tree), _list_local_names(tree)
    wrappers = dict(WRAPPERS)
    for parameter in tree.args.args:
        wrappers[f"_ / len({parameter.arg})"] = "{} has not been divided by a count"
    for name in names:
        wrappers[f"_ * {name}"] = wrappers[f"_ / {name}"] = "a factor is missing at {}"
    for (template, description), node in itertools.product(wrappers.items(), nodes):
        if ast.unparse(node) in ("0", "0.0") and "factor" in description:
            continue  # a factor changes only the shape of 0, by broadcasting
        wrapped = template.replace("_", f"({ast.unparse(node)})", 1)
        yield Mutation({node: wrapped}, description.format(_quote(node)))
    values = [s.value for s in ast.walk(tree) if isinstance(s, ast.Assign | ast.Return) and s.value]
    for node, name, sign in itertools.product(values, names, "+-"):
        term = f"({ast.unparse(node)}) {sign} {name}"
        yield Mutation({node: term}, f"a term is missing from {_quote(node)}")


def list_solution_expressions(solution: Definition, parameter_names: list[str]) -> list[str]:
    """Return the solution's subexpressions, written in terms of the learner's parameters alone."""
    known = {old.arg: new for old, new in zip(solution.args.args, parameter_names)}
    local_names = set(_list_local_names(solution))

    def inline_locals(node: ast.expr) -> str | None:
        tree = copy.deepcopy(node)
        for name in [name for name in ast.walk(tree) if isinstance(name, ast.Name)]:
            if name.id in local_names and name.id not in known:
                return None
            # A Name may hold any text, since the tree is only unparsed.
            name.id = known.get(name.id, name.id)
        return ast.unparse(tree)

    for statement in _list_body(solution):
        match statement:
            case ast.Assign(targets=[ast.Name(id=name)], value=value) if text := inline_locals(
                value
            ):
                known[name] = f"({text})"
    compound_types = ast.Call | ast.BinOp | ast.Subscript
    nodes = [node for node in _list_parts(solution) if isinstance(node, compound_types)]
    return list(dict.fromkeys(filter(None, map(inline_locals, nodes))))
