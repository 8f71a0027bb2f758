"""The processor's bit counts, for kernels that keep sets of neighbours as rows of bits."""

from llvmlite import ir
from numba import types

from nrlflow.jit import llvm_function

ones = llvm_function(lambda builder, word: builder.ctpop(word), types.int64)
lowest_one = llvm_function(lambda builder, word: builder.cttz(word, ir.IntType(1)(1)), types.uint64)
