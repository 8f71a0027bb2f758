use rule graph as choose with:
    output:
        directory("results/cache/choose/{key}"),
    log:
        "results/logs/choose/{key}.log",
    benchmark:
        "results/benchmarks/choose/{key}.tsv"


use rule graph as evaluate with:
    output:
        directory("results/cache/evaluate/{key}"),
    log:
        "results/logs/evaluate/{key}.log",
    benchmark:
        "results/benchmarks/evaluate/{key}.tsv"


use rule graph as analyse with:
    output:
        directory("results/cache/analyse/{key}"),
    log:
        "results/logs/analyse/{key}.log",
    benchmark:
        "results/benchmarks/analyse/{key}.tsv"
