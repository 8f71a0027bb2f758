"""The context-free encoder's last step, tanh of each filter's largest output, and its gradient."""

import numpy as np

from nrlflow.jit import kernel
from nrlflow.train.textual.convolution import Batch, convolve, row_loop


@kernel(fastmath=True)
def find_peaks(
    batch: Batch, table: np.ndarray, first: int, last: int, peaks: np.ndarray, places: np.ndarray
) -> None:
    """For a range of the batch's texts, fill each filter's largest output and its first position."""
    for text in range(first, last):
        outputs = np.empty((batch.starts[text + 1] - batch.starts[text], table.shape[2]), np.float32)
        convolve(table, batch.tokens, batch.starts[text : text + 2], outputs)
        peak, place, start = peaks[text], places[text], batch.starts[text]
        for c in range(len(peak)):
            peak[c], place[c] = outputs[0, c], start
        for i in range(1, len(outputs)):
            row, at = outputs[i], np.int32(start + i)
            for c in range(len(peak)):
                place[c] = at if row[c] > peak[c] else place[c]
                peak[c] = max(row[c], peak[c])


@row_loop
def peaks_backward(batch: Batch, places: np.ndarray, slopes: np.ndarray, table_slopes: np.ndarray) -> None:
    """Add each peak's gradient to the table entries that were summed in it."""
    _, window, dim = table_slopes.shape
    for text in range(len(places)):
        for c in range(dim):
            at = places[text, c]
            for k in range(min(window, batch.starts[text + 1] - at)):
                table_slopes[batch.tokens[at + k], k, c] += slopes[text, c]
