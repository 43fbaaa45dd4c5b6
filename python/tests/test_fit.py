"""The track fit and the scan of resolution, with tables in memory."""

from pathlib import Path

import numpy as np
import pytest

import navray
from navray.geometry import ConcentricCylinder, Detector, Slab, Surface, Tube
from navray.tracks import Gun, Propagator, fit, scan_resolution

FIELD = (0, 0, 2)


def test_simulated_hits_are_fitted_as_the_job_fits_their_file(tmp_path: Path) -> None:
    toy, sensors = Detector.load("toy7"), {"sigma0": [0.01], "sigma1": [0.05]}
    propagator = Propagator(toy, field=FIELD, material="gaussian", resolutions=sensors)
    results = propagator.run(Gun(500, pt=2, eta=(-2, 2)))
    hits = results.hits.content
    measurements = {
        "track_id": np.repeat(results.ids, results.hits.counts),
        "surface_index": hits["surface"],
        "measured0": hits["measured"][:, 0],
        "measured1": hits["measured"][:, 1],
        "sigma0": 0.01,
        "sigma1": 0.05,
    }
    fits = fit(toy, measurements, field=FIELD, states=True)
    assert set(fits.tracks["status"]) == {"fitted"}
    assert fits.states is not None
    assert len(fits.states["residual0"]) == len(hits)
    # A width from 500 values is good to 3%.
    assert np.std(fits.tracks["loc0"] / np.sqrt(fits.tracks["c00"])) == pytest.approx(1, abs=0.15)

    out = tmp_path / "fits.csv"
    navray.jobs.run("fit", detector="toy7", measurements=measurements, field=FIELD, out=out)
    written = np.genfromtxt(out, delimiter=",", names=True)["qop"]
    np.testing.assert_array_equal(written.astype(np.float32), fits.tracks["qop"])


def test_a_track_that_cannot_be_fitted_has_a_status_and_a_warning() -> None:
    measurements = {"track_id": 4, "surface_index": [0, 1, 99], "measured0": 0, "sigma0": 0.1}
    with pytest.warns(navray.NavrayWarning, match="no_such_surface"):
        fits = fit("telescope", measurements, momentum=1)
    assert fits.tracks["status"].tolist() == ["no_such_surface"]


def test_a_detector_that_was_built_in_memory_is_scanned() -> None:
    silicon = Slab("silicon", 0.3)
    layers = [Surface(ConcentricCylinder(r, -300, 300), material=silicon) for r in (50, 100, 150)]
    barrel = Detector.build("barrel", [Tube("tracker", (0, 200), (-400, 400), layers)])
    scan = scan_resolution(barrel, field=FIELD, smear=(1e-4, 0.1), pt=[1, 10], eta=[0, 4])
    assert scan["fitted"].tolist() == [1, 0, 1, 0]
    assert scan["sigma_d0"][0] > scan["sigma_d0"][2] > 0
    assert np.isnan(scan["sigma_d0"][1])
