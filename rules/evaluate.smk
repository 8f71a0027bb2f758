rule choose:
    """Pick the best settings of a search, on validation data."""
    input:
        graph=planned("graph"),
        attributes=planned("attributes"),
        edge_details=planned("edge_details"),
        labels=planned("labels"),
        label_splits=planned("label_splits"),
        splits=planned("splits"),
        embeddings=planned("embeddings"),
    output:
        directory(CACHE / "choose/{dataset}/{task}-{method}-{key}"),
    log:
        LOGS / "choose/{dataset}/{task}-{method}-{key}.log",
    benchmark:
        BENCHMARKS / "choose/{dataset}/{task}-{method}-{key}.tsv"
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
        "../scripts/choose_settings.py"


rule evaluate:
    """Score one method or control on all splits of a task."""
    input:
        graph=planned("graph"),
        attributes=planned("attributes"),
        edge_details=planned("edge_details"),
        labels=planned("labels"),
        label_splits=planned("label_splits"),
        splits=planned("splits"),
        embeddings=planned("embeddings"),
        choice=planned("choice"),
    output:
        directory(CACHE / "evaluate/{dataset}/{task}-{method}-{key}"),
    log:
        LOGS / "evaluate/{dataset}/{task}-{method}-{key}.log",
    benchmark:
        BENCHMARKS / "evaluate/{dataset}/{task}-{method}-{key}.tsv"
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
        "../scripts/score_method.py"


rule analyse:
    """Take the measurements behind one figure."""
    input:
        graph=planned("graph"),
        attributes=planned("attributes"),
        labels=planned("labels"),
        needs=planned("needs"),
        embeddings=planned("embeddings"),
    output:
        directory(CACHE / "analyse/{dataset}/{analysis}-{key}"),
    log:
        LOGS / "analyse/{dataset}/{analysis}-{key}.log",
    benchmark:
        BENCHMARKS / "analyse/{dataset}/{analysis}-{key}.tsv"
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
        "../scripts/run_analysis.py"
