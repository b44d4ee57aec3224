"""The rule language: a tiny subset of Python's syntax, interpreted over arrays and never run.

A condition has three values. It is carried as two masks, (true, false); where neither is set,
an input was missing.
"""

import ast
import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from ncucheck.base.errors import UserError, did_you_mean

NUMBER, TEXT, TRUTH = "a number", "text", "a condition"
LONGEST = 1000
ARITHMETIC = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
# Each with its opposite: nan satisfies neither.
ORDERINGS = {
    ast.Lt: (operator.lt, operator.ge),
    ast.LtE: (operator.le, operator.gt),
    ast.Gt: (operator.gt, operator.le),
    ast.GtE: (operator.ge, operator.lt),
}
FUNCTIONS: dict[str, tuple[int, Callable[..., Any]]] = {
    "abs": (1, np.abs),
    "min": (2, np.minimum),
    "max": (2, np.maximum),
}

Lookup = Callable[[str], Any]
Evaluate = Callable[[Lookup], Any]


@dataclass(frozen=True)
class Expression:
    source: str
    type: str
    evaluate: Evaluate
    names: tuple[str, ...]


def is_present(values: Any, kind: str) -> Any:
    if kind == TRUTH:
        return values[0] | values[1]
    return np.asarray(values != "") if kind == TEXT else values == values


def compile_expression(source: str, types: Mapping[str, str], wanted: str = "") -> Expression:
    source = " ".join(source.split())
    try:
        if len(source) > LONGEST:
            raise UserError(f"it is over {LONGEST} characters long")
        compiler = _Compiler(types)
        kind, evaluate = compiler.any(ast.parse(source, mode="eval").body)
        if wanted not in ("", kind):
            raise UserError(f"it is {kind}, but {wanted} is needed")
    except (SyntaxError, ValueError, OverflowError, RecursionError, MemoryError) as error:
        cause = error.msg if isinstance(error, SyntaxError) else str(error) or "it nests too deep"
        raise UserError(f"in {source[:80]!r}: {cause}") from None
    return Expression(source, kind, evaluate, tuple(compiler.names))


class _Compiler:
    def __init__(self, types: Mapping[str, str]) -> None:
        self._types = types
        self.names: dict[str, None] = {}

    def _typed(self, node: ast.expr, wanted: str) -> Evaluate:
        kind, evaluate = self.any(node)
        if kind != wanted:
            raise UserError(f"{ast.unparse(node)!r} is {kind}, but {wanted} is needed")
        return evaluate

    def any(self, node: ast.expr) -> tuple[str, Evaluate]:
        match node:
            case ast.Constant(value=str() as text):
                return TEXT, lambda _: text
            case ast.Constant(value=int() | float() as number) if not isinstance(number, bool):
                constant = np.float64(number)
                return NUMBER, lambda _: constant
            case ast.Name(id=name):
                if name not in self._types:
                    raise UserError(f"unknown name {name!r}{did_you_mean(name, self._types)}")
                self.names[name] = None
                return self._types[name], lambda lookup: lookup(name)
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                positive = self._typed(operand, NUMBER)
                return NUMBER, lambda lookup: -positive(lookup)
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                truth = self._typed(operand, TRUTH)
                return TRUTH, lambda lookup: truth(lookup)[::-1]
            case ast.BinOp() if type(node.op) in ARITHMETIC:
                left, right = self._typed(node.left, NUMBER), self._typed(node.right, NUMBER)
                apply = ARITHMETIC[type(node.op)]
                return NUMBER, lambda lookup: apply(left(lookup), right(lookup))
            case ast.BoolOp():
                parts = [self._typed(value, TRUTH) for value in node.values]
                return TRUTH, reduce(_both if isinstance(node.op, ast.And) else _either, parts)
            case ast.Compare():
                operands = [node.left, *node.comparators]
                links = map(self._comparison, node.ops, operands, operands[1:])
                return TRUTH, reduce(_both, links)
            case ast.IfExp():
                return NUMBER, self._choice(node)
            case ast.Call(func=ast.Name(id="has"), args=[argument], keywords=[]):
                kind, inner = self.any(argument)
                return TRUTH, lambda lookup: _decided(is_present(inner(lookup), kind))
            case ast.Call(func=ast.Name(id=name), keywords=[]) if name in FUNCTIONS:
                count, function = FUNCTIONS[name]
                if len(node.args) != count:
                    noun = "arguments" if count > 1 else "argument"
                    raise UserError(f"{name}() takes {count} {noun}")
                arguments = [self._typed(argument, NUMBER) for argument in node.args]
                return NUMBER, lambda lookup: function(*(arg(lookup) for arg in arguments))
        raise UserError(f"{ast.unparse(node)[:60]!r} is not part of the rule language")

    def _comparison(self, op: ast.cmpop, first: ast.expr, second: ast.expr) -> Evaluate:
        kind, left = self.any(first)
        right = self._typed(second, kind)
        if kind == NUMBER and type(op) in ORDERINGS:
            holds, fails = ORDERINGS[type(op)]

            def ordered(lookup: Lookup) -> Any:
                a, b = left(lookup), right(lookup)
                return holds(a, b), fails(a, b)

            return ordered
        if kind == TRUTH or not isinstance(op, ast.Eq | ast.NotEq):
            raise UserError(f"{kind} cannot be compared in this way")

        def equal(lookup: Lookup) -> Any:
            a, b = left(lookup), right(lookup)
            known = is_present(a, kind) & is_present(b, kind)
            masks = known & (a == b), known & (a != b)
            return masks if isinstance(op, ast.Eq) else masks[::-1]

        return equal

    def _choice(self, node: ast.IfExp) -> Evaluate:
        test = self._typed(node.test, TRUTH)
        then, otherwise = self._typed(node.body, NUMBER), self._typed(node.orelse, NUMBER)

        def choose(lookup: Lookup) -> Any:
            true, false = test(lookup)
            return np.where(true, then(lookup), np.where(false, otherwise(lookup), np.nan))

        return choose


def _decided(true: Any) -> Any:
    return true, ~true


# Each skips its second part where the first settles every launch.
def _both(first: Evaluate, second: Evaluate) -> Evaluate:
    def both(lookup: Lookup) -> Any:
        true, false = first(lookup)
        if np.all(false):
            return true, false
        also_true, also_false = second(lookup)
        return true & also_true, false | also_false

    return both


def _either(first: Evaluate, second: Evaluate) -> Evaluate:
    def either(lookup: Lookup) -> Any:
        true, false = first(lookup)
        if np.all(true):
            return true, false
        also_true, also_false = second(lookup)
        return true | also_true, false & also_false

    return either
