"""`python -m benchmarks.page` rewrites the figures from the stored results, and measures nothing."""

from benchmarks.page import write

write()
