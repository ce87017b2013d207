"""The engine's slow work, done off the loop."""

import json
import logging
import secrets
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

from edge.affect import manifest
from edge.affect.bundle import IN_A_NAME, bundle_dir, bundle_from_files, load_bundle, locate
from edge.affect.folder import write_folder
from edge.common.axes import SHIPPED_BUNDLES
from edge.common.errors import AffectdError
from edge.config.settings import Config
from edge.daemon.kernels import Kernels
from edge.daemon.llm import LanguageModel
from edge.engine.jobs import FitPersonal, Job, JobDone, LoadBundle, Reword, Reworded
from edge.sessions.layout import UNNAMED

log = logging.getLogger(__name__)

FIT_TIMEOUT_S = 120.0


def start_job(
    job: Job,
    config: Config,
    llm: LanguageModel,
    kernels: Kernels,
    done: Callable[[JobDone | Reworded], None],
) -> None:
    """Calls `done` once, from another thread, whatever happens."""

    def work() -> None:
        done(llm.reword(job) if isinstance(job, Reword) else _change_bundle(job, config, kernels))

    threading.Thread(target=work, name="job", daemon=True).start()


def _change_bundle(job: LoadBundle | FitPersonal, config: Config, kernels: Kernels) -> JobDone:
    try:
        return _load(job, config, kernels) if isinstance(job, LoadBundle) else fit(job, config)
    except AffectdError as error:
        return JobDone(0.0, job.asked_s, str(error))
    except Exception:
        log.exception("Could not change the bundle.")
        return JobDone(0.0, job.asked_s, "That failed. The daemon's log has the cause.")


def _load(job: LoadBundle, config: Config, kernels: Kernels) -> JobDone:
    """A client can name one only within the daemon's own folder."""
    own = bundle_dir(config.model.dir)
    bundle = load_bundle(locate(job.name) if job.name in SHIPPED_BUNDLES else own / job.name)
    bundle.check_fit(config.window.length_s, config.signals)
    kernels.prepare(bundle.recipe.extractor(config.window.length_s, config.mains_hz))
    return JobDone(0.0, job.asked_s, files=bundle.files, bundle=bundle)


def fit(job: FitPersonal, config: Config) -> JobDone:
    """In a child process, which keeps scikit-learn and the fitting out of the daemon."""
    stamp = time.strftime("%Y%m%d", time.gmtime())
    name = f"{(job.pseudonym or UNNAMED)[:IN_A_NAME]}-{stamp}-{secrets.token_hex(3)}"
    order = {
        "id": name,
        "base": job.base.files[manifest.FILE_NAME].decode(),
        "trials": [asdict(trial) for trial in job.trials],
        "force": job.force,
    }
    child = subprocess.run(
        [sys.executable, "-P", "-m", "edge.learn.personal"],
        input=json.dumps(order).encode(),
        stdout=subprocess.PIPE,
        timeout=FIT_TIMEOUT_S,
        check=True,
    )
    calibration, texts = json.loads(child.stdout)
    if not texts:
        return JobDone(0.0, job.asked_s, calibration=calibration)
    files = {**job.base.files, **{name: text.encode() for name, text in texts.items()}}
    calibration["saved"] = job.saves and _save(bundle_dir(config.model.dir) / name, files)
    del files[manifest.CARD_NAME]
    return JobDone(0.0, job.asked_s, None, calibration, files, bundle_from_files(files, name))


def _save(folder: Path, files: dict[str, bytes]) -> bool:
    """A disk that refuses it must not cost the person their calibration."""
    try:
        folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_folder(folder, files)
        folder.chmod(0o700)
    except OSError as error:
        log.warning("Cannot save %s: %s. Check model.dir.", folder, error.strerror)
        return False
    log.info("Saved the personal bundle %s.", folder)
    return True
