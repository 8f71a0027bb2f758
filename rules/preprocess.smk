use rule graph as walks with:
    output:
        directory("results/cache/walks/{key}"),
    log:
        "results/logs/walks/{key}.log",
    benchmark:
        "results/benchmarks/walks/{key}.tsv"


use rule graph as huge_walks with:
    output:
        temp(directory("results/cache/huge_walks/{key}")),
    log:
        "results/logs/huge_walks/{key}.log",
    benchmark:
        "results/benchmarks/huge_walks/{key}.tsv"


use rule graph as proximity with:
    output:
        directory("results/cache/proximity/{key}"),
    log:
        "results/logs/proximity/{key}.log",
    benchmark:
        "results/benchmarks/proximity/{key}.tsv"


use rule graph as graphlets with:
    output:
        directory("results/cache/graphlets/{key}"),
    log:
        "results/logs/graphlets/{key}.log",
    benchmark:
        "results/benchmarks/graphlets/{key}.tsv"


use rule graph as text with:
    output:
        directory("results/cache/text/{key}"),
    log:
        "results/logs/text/{key}.log",
    benchmark:
        "results/benchmarks/text/{key}.tsv"
