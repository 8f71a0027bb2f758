"""The classifiers whose opinions `auto` blends into its labels."""
