rule tables:
    """Write scores.csv, and the tables as CSV, Markdown and LaTeX."""
    input:
        results=study_results,
    output:
        receipt=touch(STUDY / "tables" / RECEIPT),
        scores=report(STUDY / "scores.csv", caption="captions/scores.rst", category="{study}"),
    log:
        study_file(LOGS / "tables", "log"),
    benchmark:
        study_file(BENCHMARKS / "tables", "tsv")
    localrule: True
    conda:
        "../envs/nrlflow.yaml"
    threads: 1
    resources:
        mem_mb=output_memory("tables"),
    params:
        job=output_params("tables"),
    message:
        "{params.job[title]}"
    script:
        "../scripts/write_tables.py"


rule reproduction:
    """Judge each published number against ours."""
    input:
        results=study_results,
    output:
        verdicts=report(STUDY / "reproduction.csv", caption="captions/reproduction.rst", category="{study}"),
    log:
        study_file(LOGS / "reproduction", "log"),
    benchmark:
        study_file(BENCHMARKS / "reproduction", "tsv")
    localrule: True
    conda:
        "../envs/nrlflow.yaml"
    threads: 1
    resources:
        mem_mb=output_memory("reproduction"),
    params:
        job=output_params("reproduction"),
    message:
        "{params.job[title]}"
    script:
        "../scripts/write_reproduction.py"


rule advice:
    """Say for each task which method to use, and what to expect of it."""
    input:
        results=study_results,
    output:
        advice=report(STUDY / "advice.csv", caption="captions/advice.rst", category="{study}"),
    log:
        study_file(LOGS / "advice", "log"),
    benchmark:
        study_file(BENCHMARKS / "advice", "tsv")
    localrule: True
    conda:
        "../envs/nrlflow.yaml"
    threads: 1
    resources:
        mem_mb=output_memory("advice"),
    params:
        job=output_params("advice"),
    message:
        "{params.job[title]}"
    script:
        "../scripts/write_advice.py"


rule embeddings:
    """Copy each method's vectors for the whole graph out of the cache."""
    input:
        results=study_results,
    output:
        receipt=touch(STUDY / "embeddings" / RECEIPT),
    log:
        study_file(LOGS / "embeddings", "log"),
    benchmark:
        study_file(BENCHMARKS / "embeddings", "tsv")
    localrule: True
    conda:
        "../envs/nrlflow.yaml"
    threads: 1
    resources:
        mem_mb=output_memory("embeddings"),
    params:
        job=output_params("embeddings"),
    message:
        "{params.job[title]}"
    script:
        "../scripts/copy_embeddings.py"


rule answers:
    """Predict labels, links and neighbours, each with the method that won its task."""
    input:
        results=study_results,
    output:
        receipt=touch(STUDY / "answers" / RECEIPT),
    log:
        study_file(LOGS / "answers", "log"),
    benchmark:
        study_file(BENCHMARKS / "answers", "tsv")
    conda:
        "../envs/nrlflow.yaml"
    threads: answer_threads
    resources:
        mem_mb=output_memory("answers"),
        runtime=answer_minutes,
    params:
        job=output_params("answers"),
    message:
        "{params.job[title]}"
    script:
        "../scripts/write_answers.py"


rule figures:
    """Draw the figures. Snakemake's own report shows copies, since it needs a folder that it may delete."""
    input:
        results=study_results,
        answers=written_by("answers"),
    output:
        receipt=touch(STUDY / "figures" / RECEIPT),
        copies=report(
            directory(CACHE / "figures" / STUDY_NAME),
            patterns=["{name}.png"],
            caption="captions/figure.rst",
            category="{study}",
        ),
    log:
        study_file(LOGS / "figures", "log"),
    benchmark:
        study_file(BENCHMARKS / "figures", "tsv")
    localrule: True
    conda:
        "../envs/nrlflow.yaml"
    threads: 1
    resources:
        mem_mb=output_memory("figures"),
    params:
        job=output_params("figures"),
    message:
        "{params.job[title]}"
    script:
        "../scripts/draw_figures.py"


rule page:
    """Write the study's report as one HTML page."""
    input:
        results=study_results,
        tables=written_by("tables"),
        reproduction=written_by("reproduction"),
        advice=written_by("advice"),
        embeddings=written_by("embeddings"),
        answers=written_by("answers"),
        figures=written_by("figures"),
    output:
        page=report(STUDY / "report.html", caption="captions/page.rst", category="{study}"),
    log:
        study_file(LOGS / "page", "log"),
    benchmark:
        study_file(BENCHMARKS / "page", "tsv")
    localrule: True
    conda:
        "../envs/nrlflow.yaml"
    threads: 1
    resources:
        mem_mb=output_memory("page"),
    params:
        job=output_params("page"),
    message:
        "{params.job[title]}"
    script:
        "../scripts/write_page.py"


rule record:
    """Copy a study's numbers and figures to results/reference. Those are committed, so are not outputs."""
    input:
        page=STUDY / "report.html",
    output:
        receipt=temp(touch(LOGS / "record/{study}.done")),
    log:
        LOGS / "record/{study}.log",
    benchmark:
        BENCHMARKS / "record/{study}.tsv"
    localrule: True
    conda:
        "../envs/nrlflow.yaml"
    threads: 1
    resources:
        mem_mb=output_memory("reference"),
    params:
        job=output_params("reference"),
    message:
        "{params.job[title]}"
    script:
        "../scripts/record_reference.py"
