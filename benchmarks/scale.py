"""Large and unusual workloads through each interface. There are no goals: inspect the times for outliers."""

import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.timing import RENDER_COMMAND, ROOT, compare_commands

PAGE_COUNT = 200
PAGE_TEMPLATE = """# Page {number}

<!-- figure: {scene} -->
<!-- /figure -->

The test R² is 0.000<!--= lasso.test_r2 -->.<!-- claim: len(lasso.kept) == 7 -->
"""
SPARSE_SCRIPT = """
import sys, numpy, scipy.sparse, shrinkage
X = scipy.sparse.random_array((500, 50_000), density=0.01, format="csc", rng=0)
shrinkage.render("lasso_path", data=(X, X[:, :20] @ numpy.arange(20.0)), out=sys.argv[1], force=True)
"""


def write_book(directory: Path) -> None:
    scenes = ("lasso_path", "ridge_trace", "collinearity", "lasso_validation")
    (directory / "docs").mkdir()
    for number in range(PAGE_COUNT):
        name = f"page{number}" if number else "index"
        (directory / f"docs/{name}.md").write_text(
            PAGE_TEMPLATE.format(number=number, scene=scenes[number % 4]), "utf-8"
        )
    (directory / "docs/conf.py").write_text(
        'extensions = ["shrinkage.sphinx"]\nsuppress_warnings = ["toc"]\n'
    )
    (directory / "mkdocs.yml").write_text("site_name: Book\nplugins: [shrinkage]\n")
    (directory / "plain.yml").write_text("site_name: Book\nplugins: []\n")


def main() -> None:
    with tempfile.TemporaryDirectory() as temporary_directory:
        directory, python = Path(temporary_directory), sys.executable
        names = [f"周边地区家庭平均税前年收入第{number}期" for number in range(30)]
        X = np.random.default_rng(0).normal(size=(300, 31))
        X[:, 30] += X[:, :8].sum(axis=1)
        np.savetxt(directory / "names.csv", X, "%.4f", ",", header=",".join([*names, "y"]), encoding="utf-8")
        write_book(directory)
        argument_lines = [
            *(f"lasso_path --format {name}" for name in ("webm", "png", "svg", "pdf", "html")),
            "lasso_path --storyboard",
            "lasso_path --lang zh --theme dark",
            "lasso_path --solver textbook",
            "lasso_path --size 3840x2160",
            "lasso_path --points 500",
            "lasso_path --data wide",
            "lasso_path --size 120x80mm --format pdf --theme print",
            "lasso_path --size narrow",
            "lasso_path --format frames",
            "lasso_trace --axis norm --choose one-se --highlight bmi",
            f"lasso_path --solver lasso={ROOT}/docs/my_lasso.py:coordinate_descent",
            f"chapters --settings {ROOT}/examples/book/shrinkage.toml",
            "results",
            "results --format tex",
            "chapters --lang zh",
            "chapters --data wide",
            "lasso_film --size 854x480",
            "lasso_film --format gif,webm",
        ]
        common_options = ["--out", str(directory / "out"), "--force", "--quiet"]
        commands = {
            arguments.replace(f"{ROOT}/", ""): [*RENDER_COMMAND, *arguments.split(), *common_options]
            for arguments in argument_lines
        }
        commands["chapters, long Chinese names"] = [
            *RENDER_COMMAND,
            "chapters",
            "--data",
            f"{directory}/names.csv",
            *common_options,
        ]
        script = "import sys, shrinkage; shrinkage.render('lasso_path', out=sys.argv[1], force=True)"
        commands["render('lasso_path')"] = [python, "-c", script, str(directory / "out")]
        commands["render, sparse 500 × 50,000"] = [python, "-c", SPARSE_SCRIPT, str(directory / "out")]
        mkdocs = [python, "-m", "mkdocs", "build", "-q", "-f"]
        sphinx = [python, "-m", "sphinx", "-q", str(directory / "docs"), str(directory / "html")]
        commands |= {
            f"sync, {PAGE_COUNT} pages": [*RENDER_COMMAND, "sync", str(directory / "docs")],
            "sync again": [*RENDER_COMMAND, "sync", str(directory / "docs")],
            "MkDocs, figures current": [*mkdocs, str(directory / "mkdocs.yml")],
            "MkDocs without the plugin": [*mkdocs, str(directory / "plain.yml")],
            "Sphinx, figures current": sphinx,
            "Sphinx again": sphinx,
        }
        compare_commands(commands, rounds=1)
