from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import navray
from navray.splines import Knots, Likelihood, Prior, Reweighter, Sample, Splines
from support import Command, random_sample

DATA = Path(__file__).parents[2] / "splines/tests/data"
MODEL = """
Systematics:
- Systematic:
    Names: {FancyName: dial}
    Type: Spline
    Error: 2
    ParameterValues: {PreFitValue: 0}
    SplineInformation: {SplineName: my_dial, Mode: [0]}
- Systematic: {Names: {FancyName: flux}, Type: Norm, KinematicCuts: [{var1: [0, 2]}]}
"""


def test_weights_follow_their_polynomials() -> None:
    x, slopes = np.linspace(-2, 2, 5), np.array([[0.1], [0.2], [-0.3]])
    cubic, line = Knots(x, 1 + slopes * x**3), Knots([0, 1], [[1, 3]], [2], "Linear")
    splines = Splines.build(3, {"a": cubic, "b": line}, "f64")
    splines = splines.with_normalisations({"n": [True, False, True]})
    a = np.linspace(-1.9, 1.9, 40).reshape(2, 20)
    expected = (1 + slopes.T * a[..., None] ** 3) * [0.5, 1, 0.5 * 2]
    np.testing.assert_allclose(Reweighter(splines)({"a": a, "b": 0.5, "n": 0.5}), expected, 1e-12)

    assert Reweighter(splines, extrapolation="clamped")([0, 7, 1]).tolist() == [1, 1, 3]
    each, responses = Reweighter(splines, per="spline")([0, 0.5, 4]), splines.responses()
    assert each[responses[responses["event"] == 2]["spline"]].tolist() == [1, 2, 4]


def test_the_likelihood_is_poissons_and_its_gradient_exact() -> None:
    sample, values = random_sample(), np.array([0.3, -0.7])
    likelihood = Likelihood([sample], prior=Prior(["b", "c"], [0, 1], np.diag([4, 1])))
    assert likelihood.parameters == ("a", "b", "c")
    bins, data = np.asarray(sample.bins), np.asarray(sample.data)
    predicted = np.bincount(bins + 1, Reweighter(sample.splines)(values))[1:]
    expected = np.sum(predicted - data + data * np.log(data / predicted)) + 0.7**2 / 8 + 2
    point = np.append(values, 3)
    assert likelihood(point) == pytest.approx(expected, rel=1e-6)
    np.testing.assert_allclose(likelihood.histograms(point)[0]["sum"], predicted, 1e-6)

    steps = 0.02 * np.eye(3)
    slopes = (likelihood.batch(point + steps) - likelihood.batch(point - steps)) / 0.04
    np.testing.assert_allclose(likelihood.gradient(point), slopes, 2e-3)
    many = np.random.default_rng(2).normal(size=(70, 3))
    assert likelihood.batch(many).tolist() == [likelihood(vector) for vector in many]


def test_weights_bins_and_data_are_replaced() -> None:
    sample, values = replace(random_sample(), statistic="barlow-beeston"), [0.5, 0.5]
    weights, bins, data = np.linspace(0.5, 2, 500), np.arange(500) % 11 - 1, np.full(10, 60)
    likelihood = Likelihood([sample, sample])
    likelihood.set_weights(weights, sample=1)
    likelihood.set_bins(bins, sample=1)
    likelihood.set_data(data, sample=1)
    changed = replace(sample, weights=weights, bins=bins, data=data)
    expected = likelihood(values)
    assert expected == pytest.approx(Likelihood([sample, changed])(values), rel=1e-12)
    likelihood.freeze_squares([-2, -2])
    assert likelihood(values) != expected
    likelihood.freeze_squares(None)
    assert likelihood(values) == expected


def test_binned_files_give_the_likelihood_of_the_command(command: Command, tmp_path: Path) -> None:
    files = {
        "model.yaml": MODEL,
        "modes.yaml": "MaCh3Modes: [QE, DIS]\nQE: {SplineSuffix: qe}\nDIS: {SplineSuffix: dis}",
        "events.csv": "event,mode,var1,var2,bin\n0,0,0,0,0\n1,0,2,0,1\n2,1,0,0,1\n3,0,5,0,0",
        "values.csv": "flux,dial\n3,2\n",
        "data.csv": "bin,data\n0,2\n1,2\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    command(
        f"likelihood {DATA}/binned.root --parameters model.yaml --modes modes.yaml --prior"
        " --events events.csv --values values.csv --data data.csv --out nll.csv"
    )
    rows = np.genfromtxt(tmp_path / "events.csv", delimiter=",", names=True, dtype=int)
    cells = Splines.load(
        DATA / "binned.root", tmp_path / "model.yaml", modes=tmp_path / "modes.yaml"
    )
    with pytest.warns(UserWarning, match="1 events are outside the axes"):
        splines = cells.for_events(rows)
    prior = Prior.read(tmp_path / "model.yaml", splines.parameters)
    nll = Likelihood([Sample(splines, rows["bin"], [2, 2])], prior=prior)({"flux": 3, "dial": 2})
    assert nll == float((tmp_path / "nll.csv").read_text().split(",")[-1])


def test_sets_are_saved(tmp_path: Path) -> None:
    splines = Splines.load(DATA / "zlib.root").with_normalisations({"n": [0, 5]})
    splines.save(tmp_path / "model.set")
    loaded, values = Splines.load(tmp_path / "model.set"), [0.4, 2.5, 3]
    assert (loaded.events, loaded.parameters) == (40, ("a", "b", "n"))
    np.testing.assert_array_equal(Reweighter(loaded)(values), Reweighter(splines)(values))


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ([1, 2, 3], r"a vector has 2 values, but the shape is \(3,\)"),
        ([[1, 2], [3, 4]], r"must be float64 of shape \(N\), but are float64 of shape \(2, 2\)"),
        ([0, np.nan], "gives parameter b the value NaN"),
        ({"a": 1}, "no value for b"),
        ({"a": 1, "b": 1, "c": 1}, "no parameter c"),
        (["1", "2"], "cannot stand for"),
    ],
)
def test_bad_values_are_refused(values: Any, message: str) -> None:
    with pytest.raises(navray.InputError, match=message):
        Likelihood([random_sample()])(values)


def test_bad_samples_are_refused() -> None:
    sample = random_sample()
    for bins, message in [(np.full(500, 2**32), "is not from"), (np.full(500, 0.5), "float64")]:
        with pytest.raises(navray.InputError, match=message):
            Likelihood([replace(sample, bins=bins)])
    with pytest.raises(navray.InputError, match="the bin of event 0"):
        Likelihood([replace(sample, bins=np.full(500, -2))])
    with pytest.raises(navray.InputError, match="parameter a: a spline needs"):
        Splines.build(1, {"a": Knots([1, 0], [[1, 1]])})
    with pytest.raises(navray.InputError, match="there are 3 events, but the splines have 500"):
        sample.splines.for_events({"mode": [0, 0, 0]})
