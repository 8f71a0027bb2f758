# Every cached rule has this shape; the plan says what the job behind a key is.
rule download:
    input:
        job_inputs,
    output:
        directory("results/cache/download/{key}"),
    log:
        "results/logs/download/{key}.log",
    benchmark:
        "results/benchmarks/download/{key}.tsv"
    conda:
        "../envs/nrlflow.yaml"
    threads: job_threads
    resources:
        mem_mb=job_memory,
        runtime=job_minutes,
    params:
        order=job_order,
    message:
        "{params.order[title]}"
    script:
        "../scripts/run_job.py"


# The later rules follow this one. A rule with a group cannot stay on the submit host, as downloads must.
use rule download as graph with:
    output:
        directory("results/cache/graph/{key}"),
    log:
        "results/logs/graph/{key}.log",
    benchmark:
        "results/benchmarks/graph/{key}.tsv"
    group:
        job_group


use rule graph as split with:
    output:
        directory("results/cache/split/{key}"),
    log:
        "results/logs/split/{key}.log",
    benchmark:
        "results/benchmarks/split/{key}.tsv"
