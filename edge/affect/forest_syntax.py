"""Compiling a model's source, if it is only comparisons of inputs with numbers, and arithmetic.

What passes has no call and no loop, and gives a finite number for any finite float32 inputs. The
tree that is checked is the one that is compiled. This file also runs alone, in a child, so it
imports only the standard library.
"""

import ast
import gc
import itertools
import marshal
import re
import sys
from types import CodeType

LARGEST_INPUT = 3.4028234663852886e38  # Of a float32.
REFUSED = 3
"""The child's exit status, with the cause as its output."""

# Parsing takes memory by the token. 500 trees of 150 leaves, the most that train grows, have fewer.
_MOST_TOKENS = 1_200_000
_MOST_DEPTH = 100  # m2cgen breaks up a sum at 55 terms.
_LARGEST_VALUE = 1e300
_RESULT = "return"  # No variable can have this name.


def compile_checked(source: bytes, inputs: int) -> CodeType:
    """A module that defines `score`. Raises ValueError with the cause."""
    if any(itertools.islice(re.finditer(rb"[\w.]+|\S", source), _MOST_TOKENS, None)):
        raise ValueError("it is larger than any forest that affectd trains")
    try:
        module = ast.parse(source.decode("ascii"))  # As text, so that it cannot name an encoding.
    except (SyntaxError, ValueError):
        raise ValueError("it is not Python in plain ASCII") from None
    except (RecursionError, MemoryError):
        raise ValueError("it is nested too deeply") from None
    match module.body:
        case [
            ast.FunctionDef(
                "score", ast.arguments([], [ast.arg(argument, None)], None, [], [], None, []), body
            ) as function
        ] if not (function.decorator_list or function.returns):
            _Check(argument, inputs).body(body)
        case _:
            raise ValueError("it must hold one plain function, score(input), and nothing else")
    # `input[3]` is now a local `x3`: the same answers from two thirds of the bytecode.
    names = "".join(f"x{column}," for column in range(inputs))
    module = ast.parse(f"def score(input): [{names}] = input")
    assert isinstance(module.body[0], ast.FunctionDef)
    module.body[0].body += body
    return compile(module, "forest", "exec")


class _Check:
    """Goes through a function's statements, and keeps how large each variable can become."""

    def __init__(self, argument: str, inputs: int) -> None:
        self._argument, self._inputs = argument, inputs
        self._largest: dict[str, float] = {}

    def body(self, statements: list[ast.stmt]) -> None:
        for statement in statements:
            name, largest = self._statement(statement, 0)
            if (name == _RESULT) != (statement is statements[-1]):
                raise _refusal(statement, "is misplaced: the last statement alone must return")
            self._largest[name] = largest

    def _statement(self, node: ast.stmt, depth: int) -> tuple[str, float]:
        """The variable that every branch sets, and its largest size."""
        if depth > _MOST_DEPTH:
            raise _refusal(node, "is nested too deeply")
        match node:
            case ast.If(
                test=ast.Compare(left=left, ops=[ast.LtE()], comparators=[limit]) as test,
                body=[below],
                orelse=[above],
            ):
                test.left = self._input(left)
                _number(limit)
                name, largest = self._statement(below, depth + 1)
                other_name, other_largest = self._statement(above, depth + 1)
                if name != other_name:
                    raise _refusal(node, "has branches that set different variables")
                return name, max(largest, other_largest)
            case ast.Assign(targets=[ast.Name(id=name)]) if (
                name.startswith("var") and name != self._argument
            ):
                node.value, largest = self._value(node.value, depth)
                return name, largest
            case ast.Return(value=ast.expr() as value):
                node.value, largest = self._value(value, depth)
                return _RESULT, largest
        raise _refusal(node, "is not a tree's comparison, a sum or the return of a number")

    def _value(self, node: ast.expr, depth: int) -> tuple[ast.expr, float]:
        """The expression with its inputs as locals, and its largest size."""
        if depth > _MOST_DEPTH:
            raise _refusal(node, "is nested too deeply")
        match node:
            case ast.BinOp(op=ast.Add() | ast.Mult()):
                node.left, left = self._value(node.left, depth + 1)
                node.right, right = self._value(node.right, depth + 1)
                largest = left + right if isinstance(node.op, ast.Add) else left * right
                return node, _finite(node, largest)
            case ast.Name(id=name) if name in self._largest:
                return node, self._largest[name]
            case ast.Subscript():
                return self._input(node), LARGEST_INPUT
        return node, _number(node)

    def _input(self, node: ast.expr) -> ast.Name:
        match node:
            case ast.Subscript(value=ast.Name(id=name), slice=ast.Constant(value=column)) if (
                name == self._argument and type(column) is int and column < self._inputs
            ):
                return ast.Name(f"x{column}", node.ctx, lineno=node.lineno, col_offset=0)
        raise _refusal(node, f"reads something other than its {self._inputs} inputs")


def _number(node: ast.expr) -> float:
    """Its size. Whole numbers are refused, as their products grow without limit."""
    match node:
        case (
            ast.Constant(value=float(size))
            | ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=float(size)))
        ):
            return _finite(node, size)
    raise _refusal(node, "holds more than inputs, decimal numbers, and their sums and products")


def _finite(node: ast.expr, size: float) -> float:
    if size > _LARGEST_VALUE:
        raise _refusal(node, "may not give a number")
    return size


def _refusal(node: ast.stmt | ast.expr, cause: str) -> ValueError:
    return ValueError(f"line {node.lineno} {cause}")


if __name__ == "__main__":
    gc.disable()  # It would search the growing tree again and again, and find nothing.
    try:
        code = compile_checked(sys.stdin.buffer.read(), int(sys.argv[1]))
    except ValueError as error:
        sys.stdout.write(str(error))
        sys.exit(REFUSED)
    sys.stdout.buffer.write(marshal.dumps(code))
