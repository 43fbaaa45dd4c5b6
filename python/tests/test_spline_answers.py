"""Spline jobs give the right answer or a refusal, alike from the command, Python and C."""

import ctypes
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from numpy.typing import NDArray

import navray
from navray.splines import Knots, Likelihood, Prior, Reweighter, Sample, Splines
from support import Command
from test_front_ends import REPOSITORY, RefusalError, by_c, by_command, by_python

Parameter = tuple[str, str, float, str]
Run = Callable[[str, dict[str, Any]], tuple[dict[str, Any], list[str]]]


def model(*parameters: Parameter) -> str:
    """MaCh3's YAML, from each parameter's name, type, PreFitValue and further keys."""
    return "Systematics:\n" + "".join(
        f"- Systematic: {{Names: {{FancyName: {name}}}, Type: {kind}, Error: '0.5',"
        f" ParameterValues: {{PreFitValue: '{prefit}'}}, {more}}}\n"
        for name, kind, prefit, more in parameters
    )


def rate(more: str, name: str = "rate", prefit: float = 1) -> Parameter:
    return name, "Norm", prefit, more


DIAL = ("dial", "Spline", 0, "")
NEAR, FAR = rate("SampleNames: ['N[DE]_*']"), rate("SampleNames: [FD]", "far", 5)
# Each event has a bin of its own, and the spline 1 + dial.
FILES = {
    "knots.csv": "event,parameter,knots_x,knots_y\n"
    + "".join(f"{i},dial,0 1,1 2\n" for i in range(3)),
    "model.yaml": model(DIAL, rate("Mode: ['1']")),
    "events.csv": "event,bin,mode,q2\n0,0,0,0.5\n1,1,1,2\n2,2,1,7\n",
    "values.csv": "dial,rate\n1,3\n",
    "data.csv": "bin,data\n0,2\n1,6\n2,6\n",
    "modes.yaml": "MaCh3Modes: [QE]\nQE: {SplineSuffix: qe}\n",
}
FIT = {"splines": "knots.csv", "parameters": "model.yaml", "values": "values.csv", "device": "cpu"}
FIT |= {"events": "events.csv", "data": "data.csv", "out": "nll.csv", "histograms": "bins.csv"}


def events_with(column: str) -> dict[str, str]:
    return {"events.csv": f"event,bin,mode,{column}\n0,0,0,5\n1,1,1,1\n2,2,1,2\n"}


def with_model(*parameters: Parameter) -> dict[str, str]:
    return {"model.yaml": model(*parameters)}


def monolith(interpolation: str) -> dict[str, str]:
    more = f"SplineInformation: {{InterpolationType: {interpolation}}}"
    parameters = [(name, "Spline", 0, more) for name in "abc"]
    return with_model(*parameters) | {"values.csv": "a,b,c\n0.5,7,3\n"}


NO_BIN = {"events.csv": "bin,mode\n0,0\n-1,1\n-1,1\n"}
ONLY_DIAL = {"values.csv": "dial\n1\n"}
CELLS = {"events.csv": "bin,mode,var1,var2\n0,0,0.5,0\n1,1,0.5,0\n2,0,2.5,0\n"}
BINNED = ("dial", "Spline", 0, "SplineInformation: {SplineName: my_dial, Mode: [0]}")
# Files, options, and the predicted counts or a part of the refusal.
CASES = {
    "quoted numbers": ({}, {}, [2, 6, 6]),
    "weight": (events_with("weight"), {}, [10, 6, 12]),
    "like a weight": (events_with("evt_wgt"), {}, "`evt_wgt` looks like a weight"),
    "named weight": (events_with("evt_wgt"), {"weight_column": "evt_wgt"}, [10, 6, 12]),
    "no weight": (events_with("evt_wgt"), {"weight_column": "none"}, [2, 6, 6]),
    "misspelt key": (with_model(DIAL, rate("Modes: [1]")), {}, "did you mean Mode"),
    "total": ({"values.csv": "vector,dial,rate\na,1,3\nTotal,1,3\n"}, {}, "line 3.*row of sums"),
    "misspelt column": ({"values.csv": "dial,rtae\n1,3\n"}, {}, "rtae is no parameter's name"),
    "a chain's columns": ({"values.csv": "dial,rate,LogL,by\n1,3,9,me\n"}, {}, [2, 6, 6]),
    "held": (with_model(DIAL, rate("Mode: [1]", prefit=4)) | ONLY_DIAL, {}, [2, 8, 8]),
    "fixed": (
        with_model(("dial", "Spline", 0.5, "FixParam: 'true'"), rate(""))
        | {"values.csv": "rate\n2\n"},
        {},
        [3, 3, 3],
    ),
    "unknown sample": (with_model(DIAL, NEAR), {"sample": "NF_x"}, "NF_x matches none"),
    "two samples": (with_model(DIAL, NEAR, FAR), {}, "parameter far.*multiplied with rate"),
    "one of them": (with_model(DIAL, NEAR, FAR), {"sample": "nd_fhc"}, [6, 6, 6]),
    "no event": (with_model(DIAL, rate("Mode: [7]")), {}, "parameter rate: no event passes"),
    "meant to be idle": (with_model(DIAL, rate("Mode: [7]")), {"idle": "ra*"}, [2, 2, 2]),
    "no knots": (
        with_model(DIAL, ("rate", "Spline", 0, "")),
        {},
        "rate: the table of knots has no",
    ),
    "functional": (with_model(DIAL, ("rate", "Functional", 0, "")), {}, "Type Functional"),
    "functional at rest": (with_model(DIAL, ("rate", "Functional", 3, "")), {}, [2, 2, 2]),
    "open cuts": (
        with_model(DIAL, rate("KinematicCuts: [{q2: [[null, '0.5'], [2, '']]}]")),
        {},
        [6, 2, 6],
    ),
    "whole number": (with_model(DIAL, rate("KinematicCuts: [{q2: [2]}]")), {}, [2, 6, 2]),
    "cut spline": (
        with_model(("dial", "Spline", 0, "KinematicCuts: [{q2: [0.5, 2]}]")) | ONLY_DIAL,
        {},
        [1, 2, 1],
    ),
    "wt": (events_with("wt"), {}, "`wt` looks like a weight"),
    "pandas's total": ({"values.csv": ",dial,rate\na,1,3\nTotal,1,3\n"}, {}, "row of sums"),
    "named total": ({"values.csv": "by,dial,rate\na,1,3\nSum,1,3\n"}, {}, "row of sums"),
    "two samples, held": (
        with_model(DIAL, rate("SampleNames: [ND]", prefit=2), rate("SampleNames: [FD]", "far"))
        | ONLY_DIAL,
        {},
        "parameter far.*multiplied with rate",
    ),
    "two detectors": (
        with_model(DIAL, rate("DetID: 1"), rate("DetID: 24", "far")),
        {},
        "far: its DetID is 24.*DetID 1",
    ),
    "one detector": (with_model(DIAL, rate("DetID: 1"), rate("DetID: '1'", "b")), {}, [6, 6, 6]),
    "in no bin": (NO_BIN, {}, "rate: all its events are in bin -1"),
    "meant to be in no bin": (NO_BIN, {"idle": "rate"}, [2, 0, 0]),
    "outside the axes": (
        with_model(BINNED) | ONLY_DIAL | {"events.csv": "bin,mode,var1,var2\n0,0,99,0\n"},
        {"splines": "flattened.root:muons/1", "modes": "modes.yaml"},
        "dial: no event has the mode and the kinematics",
    ),
    "monolith": (monolith("TSpline3"), {"splines": "monolith.root"}, [5, 1, 7]),
    "another interpolation": (
        monolith("Linear"),
        {"splines": "monolith.root"},
        "a was saved with TSpline3 splines, but the configuration has Linear",
    ),
    "flattened, with an unlisted mode": (
        with_model(BINNED) | CELLS | ONLY_DIAL,
        {"splines": "flattened.root:muons/1", "modes": "modes.yaml"},
        [12, 1, 14],
    ),
}


@pytest.fixture(autouse=True)
def _among_the_files(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    for name in ("flattened.root", "monolith.root"):
        shutil.copy(REPOSITORY / "splines/tests/data" / name, ".")
    write(FILES)


def write(files: dict[str, str]) -> None:
    for name, text in files.items():
        Path(name).write_text(text)


def column(path: str, name: str) -> NDArray[np.float64]:
    return np.atleast_1d(np.genfromtxt(path, delimiter=",", names=True)[name])


every_front_end = pytest.mark.parametrize("run", [by_command, by_python, by_c])


@every_front_end
@pytest.mark.parametrize("name", CASES)
def test_the_answer_is_right_or_refused(run: Run, name: str) -> None:
    files, options, wanted = CASES[name]
    write(files)
    if isinstance(wanted, str):
        with pytest.raises(RefusalError, match=wanted):
            run("likelihood", FIT | options)
    else:
        run("likelihood", FIT | options)
        assert column("bins.csv", "mc").tolist() == wanted


@every_front_end
def test_skipped_events_are_counted(run: Run) -> None:
    write({"events.csv": "bin,mode,weight\n-1,0,1\n0,1,0\n1,1,1\n"})
    summary, notes = run("likelihood", FIT)
    assert (summary["skipped_events"], notes) == ({"no_bin": 1, "zero_weight": 1}, [])
    write({"values.csv": "dial,rate\n1,3\n-2,3\n"})
    summary, notes = run("likelihood", FIT)
    assert summary["skipped_events"] == {"no_bin": 1, "zero_weight": 1, "negative_weight": 1}
    assert "negative weight" in notes[0]


@every_front_end
@pytest.mark.parametrize("heading", ["vector", ""])
def test_labels_are_beside_the_weights(run: Run, heading: str) -> None:
    write({"values.csv": f"{heading},dial,rate\nnominal,0,1\n+1 sigma,1,1\n"})
    options = {key: FIT[key] for key in ("splines", "parameters", "values", "events", "device")}
    summary, _ = run("reweight", options | {"out": "weights.csv", "labels": "labels.csv"})
    assert summary["vector_labels"] == ["nominal", "+1 sigma"]
    assert Path("labels.csv").read_text().splitlines()[:2] == ["column,vector", "v0,nominal"]


@every_front_end
@pytest.mark.parametrize("correlation", [0.6, 1])
@pytest.mark.parametrize("kind", ["FlatPrior: true", "FixParam: true"])
def test_the_prior_inverts_the_whole_covariance(run: Run, correlation: float, kind: str) -> None:
    other = rate(f"{kind}, Correlations: [{{rate: {correlation}}}, {{dial: 0.2}}]", "other")
    own = rate("Mode: [1], Correlations: [{dial: 0.2}]")
    write(with_model(DIAL, other, own))
    run("likelihood", FIT | {"prior": True})
    matrix = 0.25 * np.array([[1, 0.2, 0.2], [0.2, 1, correlation], [0.2, correlation, 1]])
    inverse = np.linalg.inv(matrix + 1e-9 * (correlation == 1) * np.eye(3))
    pulls = np.array([1, 0, 2])
    assert column("nll.csv", "nll") == pytest.approx([pulls @ inverse @ pulls / 2], rel=1e-6)


@every_front_end
def test_the_prior_rejects_a_vector_outside_its_bounds(run: Run) -> None:
    write(with_model(DIAL, rate("Mode: [1], FlatPrior: true, ParameterBounds: ['', 3]")))
    write({"values.csv": "dial,rate\n1,3\n1,3.001\n"})
    run("likelihood", FIT | {"prior": True})
    assert column("nll.csv", "nll") == pytest.approx([2, 1234567890], abs=1e-3)


def test_several_files_of_parameters_are_joined(command: Command) -> None:
    write({"a.yaml": model(DIAL), "b.yaml": model(rate("Mode: [1]"))})
    for run in (by_python, by_c):
        summary, _ = run("likelihood", FIT | {"parameters": ["a.yaml", "b.yaml"]})
        assert column("bins.csv", "mc").tolist() == [2, 6, 6]
        assert summary["settings"]["parameters"] == ["a.yaml", "b.yaml"]
        with pytest.raises(RefusalError, match=r"two parameters are named dial.*a\.yaml"):
            run("likelihood", FIT | {"parameters": ["a.yaml", "model.yaml"]})
    command(
        "reweight knots.csv --parameters a.yaml --parameters b.yaml --values values.csv"
        " --events events.csv --out weights.csv"
    )
    assert column("weights.csv", "v0").tolist() == [2, 6, 6]
    splines = Splines.load("knots.csv", ["a.yaml", "b.yaml"]).for_events({"mode": [0, 1, 1]})
    prior = Prior.read(["a.yaml", "b.yaml"], splines.parameters)
    assert Likelihood([Sample(splines, [0, 1, 2], [2, 6, 6])], prior=prior)([1, 3]) == 10


def load_in_c(
    events: bytes | None, more: Sequence[bytes] = (), idle: Sequence[bytes] = ()
) -> list[bytes]:
    path = REPOSITORY / "target/release/libnavray_c.so"
    if not path.exists():
        pytest.skip("the C library is not built: cargo build --release -p navray-capi")
    c, splines = ctypes.CDLL(path), ctypes.c_void_p()
    c.navray_last_error.restype = ctypes.c_char_p
    lists = [(ctypes.c_char_p * (len(texts) + 1))(*texts) for texts in (more, idle)]
    options = (ctypes.c_char_p * 7)(
        56, b"model.yaml", None, None, events, *map(ctypes.addressof, lists)
    )
    if c.navray_splines_load(b"knots.csv", options, ctypes.byref(splines)):
        raise RefusalError(c.navray_last_error().decode())
    names, count = ctypes.POINTER(ctypes.c_char_p)(), ctypes.c_size_t()
    assert c.navray_splines_parameters(splines, ctypes.byref(names), ctypes.byref(count)) == 0
    found = names[: count.value]
    c.navray_splines_free(splines)
    return found


@pytest.mark.parametrize(
    ("parameters", "has_events", "cause"),
    [
        ([DIAL, rate("", prefit=2)], False, "would act as 1"),
        ([("dial", "Spline", 0, "KinematicCuts: [{q2: [2]}]")], False, "for its cuts"),
        ([DIAL, NEAR, FAR], True, "--sample"),
        ([DIAL, rate("Mode: [7]")], True, "acts on nothing"),
    ],
)
def test_splines_in_memory_are_refused_alike(
    parameters: list[Parameter], has_events: bool, cause: str
) -> None:
    write(with_model(*parameters))
    splines = Splines.load("knots.csv", "model.yaml")
    with pytest.raises(navray.InputError, match=cause):
        Reweighter(splines.for_events({"mode": [0, 1, 1]}) if has_events else splines)
    with pytest.raises(RefusalError, match=cause):
        load_in_c(b"events.csv" if has_events else None)


def test_splines_in_memory_may_be_idle_and_say_so() -> None:
    write(with_model(DIAL) | {"more.yaml": model(rate("Mode: [7]"))})
    splines = Splines.load("knots.csv", ["model.yaml", "more.yaml"], idle="rate")
    with pytest.warns(UserWarning, match="no event responds to: rate"):
        splines.for_events({"mode": [0, 1, 1]})
    assert load_in_c(b"events.csv", [b"more.yaml"], [b"rate"]) == [b"dial", b"rate"]


def test_the_notes_of_a_file_are_warnings() -> None:
    write(with_model(("dial", "Spline", 0, "Author: me")))
    with pytest.warns(UserWarning, match="not MaCh3's: Author"):
        Splines.load("knots.csv", "model.yaml")


def test_values_go_by_label() -> None:
    pd, pa = pytest.importorskip("pandas"), pytest.importorskip("pyarrow")
    weigh = Reweighter(Splines.load("knots.csv", "model.yaml").for_events({"mode": [0, 1, 1]}))
    frame = pd.DataFrame({"rate": [3.0, 1], "vector": ["a", "b"], "dial": [1.0, 0]})
    crossed = {"rate": frame["rate"], "dial": frame["dial"][::-1]}
    for table in (frame, pa.table(frame), frame.to_records(index=False), crossed):
        assert weigh(table).tolist() == [[2, 6, 6], [1, 1, 1]]
    for vector in (frame.iloc[0], pd.Series({"rate": 3, "dial": 1}), pd.Series([1, 3])):
        assert weigh(vector).tolist() == [2, 6, 6]
    with pytest.raises(navray.InputError, match="no value for dial"):
        weigh(pd.Series({"rate": 3, "dail": 1}))


def test_events_bins_and_priors_go_by_label() -> None:
    pd, pa = pytest.importorskip("pandas"), pytest.importorskip("pyarrow")
    write({"knots.csv": FILES["knots.csv"].replace("2,dial,0 1,1 2", "2,dial,0 1,1 5")})
    loaded, frame = Splines.load("knots.csv", "model.yaml"), pd.read_csv("events.csv")
    shuffled = frame.iloc[[2, 0, 1]]
    tables = [shuffled.reset_index(drop=True), shuffled.drop(columns="event"), pa.table(shuffled)]
    for table in (*tables, shuffled.to_records()):
        assert Reweighter(loaded.for_events(table))([1, 3]).tolist() == [15, 2, 6]

    counts = pd.Series([0] * 2 + [1] * 6 + [2] * 15).value_counts()
    for events, bins in [(shuffled, frame), (frame, shuffled), ({"mode": [0, 1, 1]}, frame)]:
        assert Likelihood([Sample(loaded.for_events(events), bins["bin"], counts)])([1, 3]) == 0
    built = Splines.build(3, {"dial": Knots([0, 1], [[1, 2]] * 3)})
    with pytest.raises(navray.InputError, match="sort_index"):
        Likelihood([Sample(built, shuffled["bin"], counts)])

    variances = pd.DataFrame([[0, 4], [1, 0]], ["b", "a"], ["a", "b"])
    prior = Prior(["a", "b"], pd.Series({"b": 5, "a": 0}), variances)
    assert Likelihood([], prior=prior)({"a": 1, "b": 1}) == 2.5


def test_series_and_frames_go_by_label_for_splines_from_arrays() -> None:
    pd = pytest.importorskip("pandas")
    knots = pd.DataFrame({"1": [2, 2, 2], "-1": [0, 0, 0]}, [10, 11, 12])
    assert Reweighter(Splines.build(3, {"a": Knots([-1, 1], knots)}))([1]).tolist() == [2, 2, 2]
    with pytest.raises(navray.InputError, match="but the knots are"):
        Splines.build(3, {"a": Knots([0, 1], knots)})

    built = Splines.build(3, {"a": Knots([0, 1], [[1, 2]] * 3)})
    bins, weights = pd.Series([0, 1, 2], [10, 11, 12]), pd.Series([5, 3, 2], [12, 10, 11])
    fit = Likelihood([Sample(built, bins, [3, 2, 5], weights)])
    assert fit.histograms([0])[0]["sum"].tolist() == [3, 2, 5]
    fit.set_weights(2 * weights)
    assert fit.histograms([0])[0]["sum"].tolist() == [6, 4, 10]
    with pytest.raises(navray.InputError, match="lacks 2"):
        fit.set_data(pd.Series([3, 2, 5], [0, 1, 3]))


def test_a_frame_of_values_is_read_as_its_file_is() -> None:
    pd = pytest.importorskip("pandas")
    weigh = Reweighter(Splines.load("knots.csv", "model.yaml").for_events({"mode": [0, 1, 1]}))
    frame = pd.DataFrame({"Dial": [1.0], "rate": 3, "LogL": 9, "step": 1, "by": "me"}, ["up"])
    options = {key: FIT[key] for key in ("splines", "parameters", "events", "device")}
    assert weigh(frame).tolist() == [[2, 6, 6]]
    summary = navray.jobs.run("reweight", **options, values=frame[["Dial", "rate"]], out="w.csv")
    assert summary["vector_labels"] == ["up"]
    for total in (frame.rename({"up": "Total"}), frame.assign(vector="Sum")):
        with pytest.raises(navray.InputError, match="row of sums"):
            weigh(total)
        with pytest.raises(navray.InputError, match="row of sums"):
            navray.jobs.run("reweight", **options, values=total, out="w.csv")


@every_front_end
def test_a_prepared_set_asks_for_its_normalisations(run: Run) -> None:
    write(with_model(DIAL, rate("", prefit=2)) | ONLY_DIAL)
    run("prepare", {"splines": "knots.csv", "parameters": "model.yaml", "out": "a.set"})
    Splines.load("knots.csv", "model.yaml").save("b.set")
    for name in ("a.set", "b.set"):
        options = {"splines": name, "values": "values.csv", "out": "w.csv", "device": "cpu"}
        with pytest.raises(RefusalError, match="prepared for the normalisation rate"):
            run("reweight", options)
        run("reweight", options | {"parameters": "model.yaml"})
        assert column("w.csv", "v0").tolist() == [4, 4, 4]


def test_saving_spares_the_input() -> None:
    write({"knots.dat": FILES["knots.csv"]})
    with pytest.raises(navray.InputError, match="would replace the input"):
        Splines.load("knots.dat", "model.yaml").save("./knots.dat")
    assert Path("knots.dat").read_text() == FILES["knots.csv"]


@pytest.mark.parametrize(
    ("key", "kind"), [("General", "fitter"), ("InputFiles", "sample"), ("Binning", "binning")]
)
def test_info_names_other_yaml(command: Command, key: str, kind: str) -> None:
    write({"other.yaml": f"---\n{key}:\n  Name: x\n"})
    assert f"MaCh3 {kind}" in str(command("info other.yaml"))
