"""The processor's bit counts, for kernels that keep sets of neighbours as rows of bits."""

from typing import Any

from numba import types
from numba.extending import intrinsic


def _ones(context: Any, word: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, signature, args: builder.ctpop(args[0])


def _lowest_one(context: Any, word: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], context.get_constant(types.boolean, True))

    return types.uint64(types.int64), emit


ones: Any = intrinsic(_ones)
lowest_one: Any = intrinsic(_lowest_one)
