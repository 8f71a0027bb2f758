import subprocess
import sys
import zipfile

import pandas as pd

from workflow_runner import ENVIRONMENT, ROOT


def test_the_wheel_runs_outside_the_checkout(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True)
    site, work = tmp_path / "site", tmp_path / "work"
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(site)
    work.mkdir()
    shipped = {script.name for script in site.glob("nrlflow/workflow/scripts/*.py")}
    assert shipped == {script.name for script in ROOT.glob("scripts/*.py")}
    (work / "edges.csv").write_text("a,b\nb,c\nc,a\nc,d\n")
    program = "import nrlflow.cli as cli; print(cli.WORKFLOW); cli.main()"
    command = [
        sys.executable,
        "-c",
        program,
        "--cores",
        "2",
        "--config",
        "edges=edges.csv",
        "methods=[prone]",
    ]
    output = subprocess.check_output(
        command, cwd=work, env=ENVIRONMENT | {"PYTHONPATH": str(site)}, text=True
    )
    assert output.startswith(str(site))
    assert list(pd.read_csv(work / "results/custom/answers/custom/nodes.csv")["node"]) == list("abcd")
