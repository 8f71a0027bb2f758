"""The innermost loops, written as LLVM vector code so that their sums stay in registers.

LLVM fits the vectors to the CPU at hand. `memory` is a flat float32 array of rows, `width` (a multiple
of CACHE_LINE) floats each, and a row is named by the offset of its first float.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from llvmlite import binding, ir
from numba import config, types

from nrlflow.jit import call_external, llvm_function, stack_variable

CACHE_LINE = 16  # floats in a cache line
# AVX-512 has registers of a whole line, and twice as many of them, so it takes larger tiles.
WIDE = "+avx512f" in (getattr(config, "CPU_FEATURES", None) or binding.get_host_cpu_features().flatten())
LANES, TILE_ROWS, LINES_AT_ONCE = (16, 4, 4) if WIDE else (8, 2, 2)
FLOAT, INT32, INT64 = ir.FloatType(), ir.IntType(32), ir.IntType(64)
# Least-squares fit of 2^x on [−0.5, 0.5], from the highest power; the relative error is under 10⁻⁵.
POWER_OF_TWO = (0.00966637, 0.05583828, 0.24022349, 0.69313673, 1.0)


class Code:
    """Shorthand for the few instructions that the loops need."""

    def __init__(self, builder: ir.IRBuilder) -> None:
        self.builder = builder

    def at(self, pointer: Any, *offsets: Any) -> Any:
        for offset in offsets:
            pointer = self.builder.gep(pointer, [INT64(offset) if isinstance(offset, int) else offset])
        return pointer

    def load(self, pointer: Any, lanes: int) -> Any:
        kind = ir.VectorType(FLOAT, lanes)
        return self.builder.load(self.builder.bitcast(pointer, kind.as_pointer()), align=4)

    def store(self, vector: Any, pointer: Any) -> None:
        self.builder.store(vector, self.builder.bitcast(pointer, vector.type.as_pointer()), align=4)

    def pick(self, first: Any, second: Any, lanes: Sequence[int]) -> Any:
        return self.builder.shuffle_vector(first, second, ir.VectorType(INT32, len(lanes))(list(lanes)))

    def spread(self, scalar: Any, lanes: int) -> Any:
        vector = self.builder.insert_element(ir.VectorType(FLOAT, lanes)(None), scalar, INT32(0))
        return self.pick(vector, vector, [0] * lanes)

    def call(self, name: str, *vectors: Any) -> Any:
        kind = vectors[0].type
        signature = ir.FunctionType(kind, [kind] * len(vectors))
        name = f"llvm.{name}.v{kind.count}f32"
        return call_external(self.builder, name, signature, vectors)

    def new_sum(self, lanes: int) -> Any:
        return stack_variable(self.builder, ir.VectorType(FLOAT, lanes)(None))

    def add_product(self, total: Any, first: Any, second: Any) -> None:
        self.builder.store(self.call("fmuladd", first, second, self.builder.load(total)), total)

    def fold(self, first: Any, second: Any, lanes: Sequence[int], gap: int) -> Any:
        partners = [lane + gap for lane in lanes]
        return self.builder.fadd(self.pick(first, second, lanes), self.pick(first, second, partners))

    def shrink(self, vector: Any, lanes: int) -> Any:
        """Add a vector's halves until so many lanes are left."""
        while (half := vector.type.count // 2) >= lanes:
            vector = self.fold(vector, vector, range(half), half)
        return vector

    @contextmanager
    def loop(self, stop: Any, step: int) -> Iterator[Any]:
        """A loop that runs at least once. Unrolling would cost compile time and gain nothing."""
        builder = self.builder
        before, body = builder.block, builder.append_basic_block()
        builder.branch(body)
        builder.position_at_end(body)
        index = builder.phi(INT64)
        index.add_incoming(INT64(0), before)
        yield index
        following, after = builder.add(index, INT64(step)), builder.append_basic_block()
        index.add_incoming(following, builder.block)
        branch = builder.cbranch(builder.icmp_signed("<", following, stop), body, after)
        module = builder.module
        hints = ir.MDValue(module, [], name=str(len(module.metadata)))
        hints.operands = (hints, module.add_metadata(["llvm.loop.unroll.disable"]))
        branch.set_metadata("llvm.loop", hints)
        builder.position_at_end(after)


def native(result: Any = types.void) -> Callable[[Callable[..., Any]], Any]:
    """Make `emit(code, ...)` callable from kernels. It gets arrays as pointers, int64 and float32."""

    return lambda emit: llvm_function(lambda builder, *values: emit(Code(builder), *values), result)


@native()
def dots(
    code: Code, memory: Any, width: Any, left: Any, rows: Any, right: Any, columns: Any, out: Any, stride: Any
) -> None:
    """out[i × stride + j] = row left[i] · row right[j], in steps of up to four i and four j."""
    builder = code.builder
    with code.loop(rows, TILE_ROWS) as top, code.loop(columns, 4) as first:
        lefts = [code.at(memory, builder.load(code.at(left, top, i))) for i in range(TILE_ROWS)]
        rights = [code.at(memory, builder.load(code.at(right, first, j))) for j in range(4)]
        sums = [code.new_sum(LANES) for _ in range(4 * TILE_ROWS)]
        with code.loop(width, CACHE_LINE) as column:
            for part in range(0, CACHE_LINE, LANES):
                pieces = [code.load(code.at(row, column, part), LANES) for row in lefts]
                for j, row in enumerate(rights):
                    piece = code.load(code.at(row, column, part), LANES)
                    for i in range(TILE_ROWS):
                        code.add_product(sums[4 * i + j], pieces[i], piece)
        # Each fold halves the number of vectors; after two, every four lanes have a share of four sums.
        parts = [builder.load(total) for total in sums]
        for pattern in ((0, LANES, 1, LANES + 1), (0, 1, LANES, LANES + 1)):
            lanes = [start + lane for start in range(0, LANES, 4) for lane in pattern]
            parts = [code.fold(parts[k], parts[k + 1], lanes, 2) for k in range(0, len(parts), 2)]
        for i, part in enumerate(parts):
            place = code.at(out, builder.mul(builder.add(top, INT64(i)), stride), first)
            code.store(code.shrink(part, 4), place)


def _add_products(code: Code, memory: Any, width: Any, into: Any, *rest: Any, height: int) -> None:
    """Row into[i] += Σ factors[i × down + k × across] × row terms[k] over k < count, `height` i at a time."""
    builder, (rows, terms, count, factors, down, across) = code.builder, rest

    def stripe(lines: int, start: Any, stop: Any) -> None:
        with builder.if_then(builder.icmp_signed("<", start, stop)), code.loop(rows, height) as top:
            targets = [code.at(memory, start, builder.load(code.at(into, top, i))) for i in range(height)]
            own = [code.at(factors, builder.mul(builder.add(top, INT64(i)), down)) for i in range(height)]
            with code.loop(builder.sub(stop, start), lines * CACHE_LINE) as column:
                sums = [[code.new_sum(CACHE_LINE) for _ in range(lines)] for _ in targets]
                with code.loop(count, 1) as k:
                    term = code.at(memory, start, column, builder.load(code.at(terms, k)))
                    pieces = [
                        code.load(code.at(term, line * CACHE_LINE), CACHE_LINE) for line in range(lines)
                    ]
                    for first, totals in zip(own, sums, strict=True):
                        factor = code.spread(builder.load(code.at(first, builder.mul(k, across))), CACHE_LINE)
                        for total, piece in zip(totals, pieces, strict=True):
                            code.add_product(total, factor, piece)
                # One after another, since a target may occur twice.
                for target, totals in zip(targets, sums, strict=True):
                    for line, total in enumerate(totals):
                        place = code.at(target, column, line * CACHE_LINE)
                        code.store(builder.fadd(code.load(place, CACHE_LINE), builder.load(total)), place)

    border = builder.and_(width, INT64(-LINES_AT_ONCE * CACHE_LINE))
    stripe(LINES_AT_ONCE, INT64(0), border)
    if LINES_AT_ONCE > 1:
        stripe(1, border, width)


add_products = native()(partial(_add_products, height=TILE_ROWS))


@native()
def add_rows(code: Code, memory: Any, width: Any, into: Any, terms: Any, count: Any, factor: Any) -> None:
    """Row into += Σ factor × row terms[k] over k < count, of which there must be one."""
    place, factors = (stack_variable(code.builder, each) for each in (into, factor))
    _add_products(code, memory, width, place, INT64(1), terms, count, factors, INT64(0), INT64(0), height=1)


@native()
def logistic_slopes(code: Code, scores: Any, weights: Any, start: Any, count: Any) -> None:
    """Replace each score s by the slope of |w| log σ(sign(w) s). It may run up to LANES − 1 over."""
    builder, whole = code.builder, ir.VectorType(INT32, LANES)

    def constant(number: float) -> Any:
        return ir.VectorType(FLOAT, LANES)([number] * LANES)

    with code.loop(count, LANES) as k:
        power = builder.fmul(code.load(code.at(scores, k), LANES), constant(-1.4426950409))
        for side, limit in ((">", -30.0), ("<", 30.0)):
            power = builder.select(builder.fcmp_ordered(side, power, constant(limit)), power, constant(limit))
        rounded = builder.fadd(power, constant(1.5 * 2**23))  # its low bits now hold the nearest integer
        rest = builder.fsub(power, builder.fsub(rounded, constant(1.5 * 2**23)))
        series = constant(POWER_OF_TWO[0])
        for coefficient in POWER_OF_TWO[1:]:
            series = code.call("fmuladd", series, rest, constant(coefficient))
        exponent = builder.shl(builder.bitcast(rounded, whole), whole([23] * LANES))
        odds = builder.bitcast(builder.add(builder.bitcast(series, whole), exponent), series.type)
        weight = code.load(code.at(weights, start, k), LANES)
        above = builder.select(builder.fcmp_ordered(">", weight, constant(0)), odds, constant(1))
        slope = builder.fdiv(builder.fmul(weight, above), builder.fadd(odds, constant(1)))
        code.store(slope, code.at(scores, k))


@native(types.float32)
def dot(code: Code, memory: Any, width: Any, first: Any, second: Any) -> Any:
    total = code.new_sum(CACHE_LINE)
    with code.loop(width, CACHE_LINE) as column:
        code.add_product(
            total, *(code.load(code.at(memory, row, column), CACHE_LINE) for row in (first, second))
        )
    return code.builder.extract_element(code.shrink(code.builder.load(total), 1), INT32(0))


@native()
def add_row(code: Code, memory: Any, width: Any, into: Any, row: Any, factor: Any) -> None:
    factors = code.spread(factor, CACHE_LINE)
    with code.loop(width, CACHE_LINE) as column:
        place, piece = code.at(memory, into, column), code.load(code.at(memory, row, column), CACHE_LINE)
        code.store(code.call("fmuladd", factors, piece, code.load(place, CACHE_LINE)), place)


@native()
def clear_row(code: Code, memory: Any, width: Any, row: Any) -> None:
    with code.loop(width, CACHE_LINE) as column:
        code.store(ir.VectorType(FLOAT, CACHE_LINE)(None), code.at(memory, row, column))


def _prefetch(code: Code, memory: Any, width: Any, row: Any, to_write: bool) -> None:
    builder, address = code.builder, ir.IntType(8).as_pointer()
    signature = ir.FunctionType(ir.VoidType(), [address, INT32, INT32, INT32])
    with code.loop(width, CACHE_LINE) as column:
        place = builder.bitcast(code.at(memory, row, column), address)
        call_external(
            builder, "llvm.prefetch.p0", signature, [place, INT32(int(to_write)), INT32(3), INT32(1)]
        )


prefetch_row = native()(partial(_prefetch, to_write=False))
# Fetching a row to write also takes it from the other cores, which spares a second trip to them.
claim_row = native()(partial(_prefetch, to_write=True))
