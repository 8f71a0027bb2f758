rule train:
    """Train one method on a graph or a split of it. Only the exported vectors of auto get labels.

    As train_large_split, it makes vectors that are deleted once they have been scored.
    """
    input:
        graph=planned("graph"),
        attributes=planned("attributes"),
        edge_details=planned("edge_details"),
        labels=planned("labels"),
        needs=planned("needs"),
        choice=planned("choice"),
    output:
        directory(CACHE / "train/{dataset}/{method}-{key}"),
    log:
        LOGS / "train/{dataset}/{method}-{key}.log",
    benchmark:
        BENCHMARKS / "train/{dataset}/{method}-{key}.tsv"
    group:
        job_group
    conda:
        "../envs/nrlflow.yaml"
    threads: job_threads
    resources:
        mem_mb=job_memory,
        runtime=job_minutes,
        group_slot=job_slot,
    params:
        job=job_params,
    message:
        "{params.job[title]}"
    script:
        "../scripts/train_embedding.py"


use rule train as train_large_split with:
    output:
        temp(directory(CACHE / "train_large_split/{dataset}/{method}-{key}")),
    log:
        LOGS / "train_large_split/{dataset}/{method}-{key}.log",
    benchmark:
        BENCHMARKS / "train_large_split/{dataset}/{method}-{key}.tsv"
