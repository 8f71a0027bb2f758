import sys

from snakemake.utils import min_version

min_version("9.10")
sys.path.insert(0, f"{workflow.current_basedir}/scripts")


configfile: f"{workflow.current_basedir}/config.yaml"


include: "rules/common.smk"
include: "rules/data.smk"
include: "rules/preprocess.smk"
include: "rules/train.smk"
include: "rules/evaluate.smk"
include: "rules/report.smk"


rule all:
    default_target: True
    input:
        study_results(*flow.default_studies),


rule papers:
    input:
        study_results(*PAPERS),


rule reference:
    input:
        expand("results/logs/record/{study}.done", study=RECORDED),


for study_name in flow.studies:

    rule:
        name:
            study_name
        input:
            study_results(study_name),
