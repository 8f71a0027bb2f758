"""Where results are kept."""

CACHE = "results/cache"
HUGE = "huge_walks"  # the rule whose results are deleted once they have been used
