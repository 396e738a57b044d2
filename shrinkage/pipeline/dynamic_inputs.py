"""The parts of a fingerprint that are known only by executing the user's scene and solvers."""

from typing import Any

import numpy as np

from shrinkage.models import Study
from shrinkage.pipeline.custom_solvers import SolverFunction
from shrinkage.pipeline.fingerprint import Fingerprints, get_solver_files
from shrinkage.pipeline.jobs import Job
from shrinkage.pipeline.scene_code import SceneCode
from shrinkage.storage.digests import compute_digest

# Relative to the largest coefficient: finer than the optimality tolerance, coarser than CPU differences.
_PATH_DECIMALS = 8


def compute_dynamic_fingerprint(
    job: Job, study: Study, code: SceneCode, fingerprints: Fingerprints
) -> dict[str, Any]:
    """Run `job`'s solver files, and compute the digests of their and the scene's dynamic inputs.

    Call this before drawing, so that an edit during the render leaves the outputs stale, and again
    afterwards, for imports inside functions.

    Parameters
    ----------
    job : Job
        The job being rendered.
    study, code
        From `open_job(job)`, whose context must be active.
    fingerprints : Fingerprints
        The build's digest cache.

    Returns
    -------
    dict
        Entries that update `fingerprints.compute_static_fingerprint(job)`.
    """
    imported_libraries = set(code.libraries)
    solvers: dict[str, dict[str, Any]] = {}
    for model_name in get_solver_files(job):
        if model_name not in study.solvers:  # --path without --data calls no solver
            solvers[model_name] = {"reads": {}}
            continue
        function = study.solvers[model_name].fit
        assert isinstance(function, SolverFunction) and function.user_module
        path_digest = _compute_path_digest(study, model_name)
        reads = fingerprints.compute_reads_digests(
            job, function.user_module.get_declared_inputs(), model_name
        )
        solvers[model_name] = {"reads": reads} | ({"path": path_digest} if reads is None else {})
        imported_libraries |= function.user_module.libraries
    fingerprint: dict[str, Any] = {"reads": fingerprints.compute_reads_digests(job, code.reads)}
    if imported_libraries:
        static_versions = fingerprints.compute_static_fingerprint(job)["libraries"]
        fingerprint["libraries"] = static_versions | fingerprints.get_module_versions(imported_libraries)
    return fingerprint | ({"solvers": solvers} if solvers else {})


def _compute_path_digest(study: Study, model_name: str) -> str | None:
    """Return the digest of a model's rounded coefficient path, or None if its solver fails."""
    try:
        coefficients = study.get_model(model_name).path.coefficients
    except Exception:
        return None  # the render raises this again if, and only if, the scene uses the model
    scale = 2.0 ** np.frexp(np.abs(coefficients).max())[1]
    rounded = np.round(coefficients / scale, _PATH_DECIMALS) * scale + 0.0  # adding 0.0 removes -0.0
    return compute_digest(rounded.tobytes() + (coefficients == 0).tobytes(), exact=True)
