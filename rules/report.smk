rule tables:
    input:
        study_inputs,
    output:
        directory("results/{study}/tables"),
        report("results/{study}/scores.csv", caption="captions/scores.rst", category="{study}"),
    log:
        "results/logs/tables/{study}.log",
    benchmark:
        "results/benchmarks/tables/{study}.tsv"
    conda:
        "../envs/nrlflow.yaml"
    threads: 1
    resources:
        mem_mb=study_memory("tables"),
    params:
        order=study_order("tables"),
    message:
        "{params.order[title]}"
    script:
        "../scripts/run_job.py"


use rule tables as reproduction with:
    output:
        report("results/{study}/reproduction.csv", caption="captions/reproduction.rst", category="{study}"),
    log:
        "results/logs/reproduction/{study}.log",
    benchmark:
        "results/benchmarks/reproduction/{study}.tsv"
    params:
        order=study_order("reproduction"),


use rule tables as embeddings with:
    output:
        directory("results/{study}/embeddings"),
    log:
        "results/logs/embeddings/{study}.log",
    benchmark:
        "results/benchmarks/embeddings/{study}.tsv"
    params:
        order=study_order("embeddings"),


use rule tables as answers with:
    output:
        directory("results/{study}/answers"),
    log:
        "results/logs/answers/{study}.log",
    benchmark:
        "results/benchmarks/answers/{study}.tsv"
    threads: answer_threads
    resources:
        mem_mb=study_memory("answers"),
        runtime=answer_minutes,
    params:
        order=study_order("answers"),


use rule tables as figures with:
    output:
        report(
            directory("results/{study}/figures"),
            patterns=["{name}.png"],
            caption="captions/figure.rst",
            category="{study}",
        ),
    log:
        "results/logs/figures/{study}.log",
    benchmark:
        "results/benchmarks/figures/{study}.tsv"
    params:
        order=study_order("figures"),


# Its output is only a receipt. Were the committed files targets, a fresh clone would have nothing to do.
use rule tables as record with:
    input:
        "results/{study}/report.html",
    output:
        temp("results/logs/record/{study}.done"),
    log:
        "results/logs/record/{study}.log",
    benchmark:
        "results/benchmarks/record/{study}.tsv"
    params:
        order=study_order("reference"),


use rule tables as page with:
    input:
        page_inputs,
    output:
        report("results/{study}/report.html", caption="captions/page.rst", category="{study}"),
    log:
        "results/logs/page/{study}.log",
    benchmark:
        "results/benchmarks/page/{study}.tsv"
    params:
        order=study_order("page"),
