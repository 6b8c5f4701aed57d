"""Weighs a run's findings while it is mined. It imports NumPy only once it is called."""

from typing import TYPE_CHECKING

from sqlfuzzy.model.manifest import Manifest
from sqlfuzzy.store.run import StoredRun

if TYPE_CHECKING:
    from sqlfuzzy.datasets.records import Records


def weigh_findings(run: StoredRun, records: "Records") -> Manifest:
    """Returns the run's manifest with weights for its findings, so that `apply --predict` needs no source."""
    from sqlfuzzy.scoring.mined_model import with_findings_model

    return with_findings_model(run, records)
