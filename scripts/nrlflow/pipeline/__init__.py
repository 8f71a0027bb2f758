"""From study files to jobs, and from jobs to results in the store. docs/workflow.md has the overview."""
