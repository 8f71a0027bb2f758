rule download:
    """Fetch one file of a registered data set. This stays on the submit host, which has the internet."""
    output:
        directory(CACHE / "download/{key}"),
    log:
        LOGS / "download/{key}.log",
    benchmark:
        BENCHMARKS / "download/{key}.tsv"
    localrule: True
    conda:
        "../envs/nrlflow.yaml"
    threads: job_threads
    resources:
        mem_mb=job_memory,
        runtime=job_minutes,
    params:
        job=job_params,
    message:
        "{params.job[title]}"
    script:
        "../scripts/download_file.py"


rule graph:
    """Load a registered data set from its downloads."""
    input:
        files=planned("files"),
    output:
        directory(CACHE / "graph/{dataset}/data-{key}"),
    log:
        LOGS / "graph/{dataset}/data-{key}.log",
    benchmark:
        BENCHMARKS / "graph/{dataset}/data-{key}.tsv"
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
        "../scripts/load_graph.py"


rule read:
    """Read the user's own files. They are in the key by their checksums, so their dates do not matter."""
    output:
        directory(CACHE / "read/{dataset}/files-{key}"),
    log:
        LOGS / "read/{dataset}/files-{key}.log",
    benchmark:
        BENCHMARKS / "read/{dataset}/files-{key}.tsv"
    localrule: True
    conda:
        "../envs/nrlflow.yaml"
    threads: job_threads
    resources:
        mem_mb=job_memory,
        runtime=job_minutes,
    params:
        job=job_params,
    message:
        "{params.job[title]}"
    script:
        "../scripts/read_files.py"


rule part:
    """File the graph, attributes or labels of the user's data under their own content."""
    input:
        files=planned("files"),
    output:
        directory(CACHE / "part/{dataset}/{part}-{key}"),
    log:
        LOGS / "part/{dataset}/{part}-{key}.log",
    benchmark:
        BENCHMARKS / "part/{dataset}/{part}-{key}.tsv"
    localrule: True
    conda:
        "../envs/nrlflow.yaml"
    threads: job_threads
    resources:
        mem_mb=job_memory,
        runtime=job_minutes,
    params:
        job=job_params,
    message:
        "{params.job[title]}"
    script:
        "../scripts/store_part.py"


rule split:
    """Hold out edges for the link tasks. Later rules take the result as their graph."""
    input:
        graph=planned("graph"),
        edge_details=planned("edge_details"),
        held_out_edges=planned("held_out_edges"),
    output:
        directory(CACHE / "split/{dataset}/edges-{key}"),
    log:
        LOGS / "split/{dataset}/edges-{key}.log",
    benchmark:
        BENCHMARKS / "split/{dataset}/edges-{key}.tsv"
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
        "../scripts/hold_out_edges.py"
