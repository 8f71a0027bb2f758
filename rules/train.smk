use rule graph as train with:
    output:
        directory("results/cache/train/{key}"),
    log:
        "results/logs/train/{key}.log",
    benchmark:
        "results/benchmarks/train/{key}.tsv"
