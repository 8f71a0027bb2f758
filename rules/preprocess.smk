rule walks:
    """Sample random walks. Methods with the same walk settings share them, and then they are deleted."""
    input:
        graph=planned("graph"),
        needs=planned("needs"),
        choice=planned("choice"),
    output:
        temp(directory(CACHE / "walks/{dataset}/{stage}-{key}")),
    log:
        LOGS / "walks/{dataset}/{stage}-{key}.log",
    benchmark:
        BENCHMARKS / "walks/{dataset}/{stage}-{key}.tsv"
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
        "../scripts/sample_walks.py"


rule proximity:
    """Build a proximity matrix for a method to factorise. It is deleted once it has been used."""
    input:
        graph=planned("graph"),
        needs=planned("needs"),
        choice=planned("choice"),
    output:
        temp(directory(CACHE / "proximity/{dataset}/{stage}-{key}")),
    log:
        LOGS / "proximity/{dataset}/{stage}-{key}.log",
    benchmark:
        BENCHMARKS / "proximity/{dataset}/{stage}-{key}.tsv"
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
        "../scripts/build_proximity.py"


rule graphlets:
    """Count graphlet orbits, or find structurally similar nodes by those counts."""
    input:
        graph=planned("graph"),
        needs=planned("needs"),
        choice=planned("choice"),
    output:
        directory(CACHE / "graphlets/{dataset}/{stage}-{key}"),
    log:
        LOGS / "graphlets/{dataset}/{stage}-{key}.log",
    benchmark:
        BENCHMARKS / "graphlets/{dataset}/{stage}-{key}.tsv"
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
        "../scripts/count_graphlets.py"


rule text:
    """Split the nodes' text into words."""
    input:
        graph=planned("graph"),
        attributes=planned("attributes"),
        needs=planned("needs"),
        choice=planned("choice"),
    output:
        directory(CACHE / "text/{dataset}/{stage}-{key}"),
    log:
        LOGS / "text/{dataset}/{stage}-{key}.log",
    benchmark:
        BENCHMARKS / "text/{dataset}/{stage}-{key}.tsv"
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
        "../scripts/tokenise_text.py"
