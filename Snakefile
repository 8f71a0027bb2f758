import sys

from snakemake.utils import min_version

min_version("9.10")

# Planning and the jobs both use the library beside this file, even where another copy is installed.
sys.path.insert(0, f"{workflow.current_basedir}/scripts")

from nrlflow.home import lend_library_to_jobs

lend_library_to_jobs()


configfile: f"{workflow.current_basedir}/config.yaml"


include: "rules/common.smk"
include: "rules/data.smk"
include: "rules/preprocess.smk"
include: "rules/train.smk"
include: "rules/evaluate.smk"
include: "rules/report.smk"


rule all:
    """Your own graph and studies if there are any, else the demo."""
    default_target: True
    input:
        reports(*flow.default_studies),


rule papers:
    """The studies of the six papers."""
    input:
        reports(*PAPERS),


rule reference:
    """The papers, the leaderboard and the standard splits, recorded in results/reference."""
    input:
        expand(LOGS / "record/{study}.done", study=RECORDED),


for study_name in flow.studies:

    rule:
        """One study, by its name."""
        name:
            study_name
        input:
            reports(study_name),
