"""Whole fits: the object against the command, iminuit, emcee and uproot."""

import pickle
import signal
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import navray
from navray.analysis import Analysis

SMALL = Path(__file__).parents[2] / "examples/mach3/small"
FILES = {"fit": SMALL / "fit.yaml", "branches": SMALL / "branches.yaml", "base": SMALL}


def small(**options: Any) -> Analysis:
    return Analysis(**FILES, device="cpu", threads=1, **options)


def run(action: str, **options: Any) -> dict[str, Any]:
    return navray.jobs.run("analyse", action=action, **FILES, device="cpu", threads=1, **options)


def table(path: Path) -> Any:
    return np.genfromtxt(path, delimiter=",", names=True, dtype=None, encoding="utf-8")


def test_the_object_and_the_job_agree(tmp_path: Path) -> None:
    rates, scan, page = tmp_path / "rates.csv", tmp_path / "scan.csv", tmp_path / "scan.html"
    summary = run("rates", out=rates, set=["flux=1.1"])
    fit = small(data=rates)
    assert fit.parameters == ("flux", "neutral", "energy_scale", "sin2th_23", "delm2_23")
    assert np.array_equal(fit.observed["Muons"], small(set={"flux": 1.1}).rates()["Muons"])
    assert np.allclose(table(rates)["mc"], 1.1 * fit.rates()["Muons"], rtol=1e-14)
    assert sum(row["mc"] for row in summary["by_mode"]) == pytest.approx(summary["rate"])
    run("scan", out=scan, data=rates, parameter="delm2_23", points=7, report=page)
    assert np.array_equal(table(scan)["sample_nll"], fit.scan("delm2_23", 7)["sample_nll"])
    assert page.read_text().count("<figure") == 2
    assert run("minimise", data=rates)["nll"] == pickle.loads(pickle.dumps(fit)).minimise().nll


def test_iminuit_finds_the_same_minimum_and_errors() -> None:
    iminuit = pytest.importorskip("iminuit")
    fit = small(fix=["energy_scale"])
    fit.set_data({"Muons": np.random.default_rng(1).poisson(fit.rates()["Muons"])})
    minuit = iminuit.Minuit(fit, fit.central, grad=fit.gradient, name=fit.parameters)
    minuit.limits, minuit.errors = fit.bounds, fit.errors
    minuit.migrad().hesse()
    own = fit.minimise()
    assert minuit.valid and own.nll <= minuit.fval + 1e-9
    assert np.allclose((own.values - minuit.values) / own.errors, 0, atol=0.03)
    assert np.allclose(own.errors, minuit.errors, rtol=0.02)


def test_emcee_finds_the_same_posterior() -> None:
    emcee = pytest.importorskip("emcee")
    fit, random = small(), np.random.default_rng(2)
    sampler = emcee.EnsembleSampler(32, 5, fit.log_probability, vectorize=True)
    start = fit.central + 0.1 * fit.errors * random.normal(size=(32, 5))
    sampler.run_mcmc(emcee.State(start, random_state=np.random.RandomState(3).get_state()), 1500)
    theirs, own = sampler.get_chain(discard=300, flat=True), fit.chain(chains=8)
    ours = own.values[4000:].reshape(-1, 5)
    assert (own.r_hat < 1.05).all()
    # Each has several hundred independent draws.
    assert np.allclose((ours.mean(0) - theirs.mean(0)) / ours.std(0), 0, atol=0.25)
    assert np.allclose(ours.std(0), theirs.std(0), rtol=0.15)


def test_bounds_and_bad_values() -> None:
    fit = small()
    outside = dict(zip(fit.parameters, fit.central, strict=True)) | {"sin2th_23": 1.5}
    assert fit.log_probability(outside) == -np.inf and fit(outside) == 1234567890
    assert fit.log_probability(fit.central) == 0 and fit.batch(np.ones((2, 3, 5))).shape == (2, 3)
    with pytest.raises(navray.InputError, match="flux the value NaN"):
        fit(outside | {"flux": np.nan})
    with pytest.raises(navray.InputError, match="no parameter flax"):
        small(fix=["flax"])
    with pytest.raises(navray.InputError, match="only for `analyse scan`"):
        run("rates", points=3)


def test_killed_chains_go_on_and_write_mach3s_tree(tmp_path: Path) -> None:
    uproot = pytest.importorskip("uproot")
    out, checkpoint = tmp_path / "chain.root", tmp_path / "chain.root.checkpoint"
    words = [sys.executable, "-m", "navray", "analyse", "chain", FILES["fit"], "--out", out]
    words += ["--branches", FILES["branches"], "--base", SMALL, "--device", "cpu"]
    with subprocess.Popen([*words, "--steps", "100000000"]) as process:
        while process.poll() is None and not (
            checkpoint.exists() and checkpoint.stat().st_size > 9999
        ):
            time.sleep(0.01)
        process.send_signal(signal.SIGTERM)
    assert not out.exists()
    steps = checkpoint.stat().st_size // 500 + 20_000
    summary = run("chain", out=out, steps=steps)
    assert 0 < summary["resumed_after"] < steps and not checkpoint.exists()
    tree, whole = uproot.open(out)["posteriors"].arrays(library="np"), small().chain(steps)
    assert tree["step"].dtype == np.uint32 and list(tree["chain"][:5]) == [0, 1, 2, 3, 0]
    for name in ["param_0", "sin2th_23", "LogL", "accProb", "LogL_systematic_xsec_cov"]:
        assert np.array_equal(tree[name], whole.posteriors[name].ravel())
    assert np.array_equal(tree["LogL"], tree["LogL_sample_0"] + tree["LogL_systematic_xsec_cov"])
    assert [row["r_hat"] for row in summary["posterior"]] == list(whole.r_hat)
