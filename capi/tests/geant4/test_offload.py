"""Tests navray::OpticalPhysics against G4OpticalPhysics. The script `run` builds the programs."""

import csv
import math
import os
import re
import resource
import statistics
import subprocess
import tempfile
import unittest
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

PROGRAMS = Path(os.environ["NAVRAY_PROGRAMS"])
EXAMPLE = Path(__file__).parents[2] / "examples/geant4"
EVENTS = 60
START = "/run/initialize\n/process/inactivate Scintillation opticalphoton\n"
ELECTRONS = "/gps/particle e-\n/gps/energy 3 MeV\n/gps/direction 0 0 1\n/gps/position 0 0 0 mm\n"
PHOTONS = (
    "/gps/particle opticalphoton\n/gps/energy 3.3 eV\n/gps/polarization 1 0 0\n/gps/number 500\n"
    "/gps/direction 0 0.6 0.8\n/gps/position 100 -200 0 mm\n"
)
BEAM = f"/run/beamOn {EVENTS}\n"
PLAIN = START + ELECTRONS + BEAM
ONLY_DETECTIONS = "/navray/onlyDetections true\n"
# A test makes up to 2,000 comparisons. The seeds are fixed, but those of another Geant4 differ.
MOST_SIGMAS = 5.0

Row = dict[str, str]


@dataclass
class Run:
    status: int
    log: str
    hits: list[Row]

    def counts(self) -> tuple[int, ...]:
        """The photons that navray followed, those of them from gensteps, and Geant4's."""
        pattern = r"followed (\d+) photons on .*, (\d+) of them .* tracked (\d+)"
        return tuple(map(int, re.findall(pattern, self.log)[-1]))


def run(
    macro: str, *words: str, example: bool = False, manager: str = "Serial", threads: int = 1
) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        commands, table = Path(folder, "run.mac"), Path(folder, "hits.csv")
        commands.write_text(f"/run/numberOfThreads {threads}\n{macro}")
        program = [PROGRAMS / "variants", commands]
        if example:
            program = [PROGRAMS / "example/navray_example", commands, Path("--hits")]
        done = subprocess.run(
            [*program, table, *words],
            env={**os.environ, "G4RUN_MANAGER_TYPE": manager, "TMPDIR": folder},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
        assert sorted(Path(folder).iterdir()) == [table, commands], "files were left behind"
        return Run(
            done.returncode, done.stdout, list(csv.DictReader(table.read_text().splitlines()))
        )


def sums_by_event(hits: list[Row], epoch: float) -> dict[str, Counter[int]]:
    """Sums over each event's hits. Events are independent, where the hits of one are not."""
    sums: dict[str, Counter[int]] = defaultdict(Counter)
    for hit in hits:
        run_number, event, path = hit["run"], int(hit["event"]), hit["path"]
        volume = path.rpartition("/")[2].rpartition(":")[0]
        time = min(float(hit["time"]) - epoch, 100)
        terms = {
            f"{path} hits": 1.0,
            f"{volume} hits": 1.0,
            f"made by {hit['creator']}": 1.0,
            f"{volume} energy": float(hit["energy"]),
            f"{volume} time": time,
            "early": float(time < 4),
            **{f"{volume} {axis}": float(hit[axis]) for axis in "xyz"},
            **{f"{volume} {axis}^2": round(float(hit[axis]) ** 2, 2) for axis in "xyz"},
        }
        if hit["creator"] not in ("OpWLS", "shifted"):
            terms["of the primary"] = float(hit["parent"] == "1")
        for name, term in terms.items():
            sums[f"run {run_number}: {name}"][event] += term  # type: ignore[assignment]
    return sums


def differences(ours: list[Row], theirs: list[Row], epoch: float = 0) -> list[str]:
    """The sums whose means differ by Welch's test."""
    sides, found = (sums_by_event(ours, epoch), sums_by_event(theirs, epoch)), []
    for name in sorted({*sides[0], *sides[1]}):
        a, b = ([side[name][event] for event in range(EVENTS)] for side in sides)
        error = math.sqrt((statistics.variance(a) + statistics.variance(b)) / EVENTS)
        if abs(statistics.fmean(a) - statistics.fmean(b)) > MOST_SIGMAS * error + 1e-6:
            found.append(
                f"{name}: {statistics.fmean(a):g}, not {statistics.fmean(b):g} ± {error:g}"
            )
    return found


def events_that_differ(ours: list[Row], theirs: list[Row]) -> int:
    events: dict[tuple[str, str], tuple[list[Row], list[Row]]] = defaultdict(lambda: ([], []))
    for side, hits in enumerate((ours, theirs)):
        for hit in hits:
            events[hit["run"], hit["event"]][side].append(hit)
    return sum(a != b for a, b in events.values())


class Offload(unittest.TestCase):
    maxDiff = None

    def succeeds(self, result: Run) -> Run:
        self.assertEqual(result.status, 0, result.log)
        self.assertGreater(len(result.hits), 1000, result.log)
        return result

    def agrees(self, macro: str, *variants: str, own: str = "", epoch: float = 0) -> Run:
        """`own` has commands that only navray knows."""
        ours = self.succeeds(run(own + macro, *variants))
        theirs = self.succeeds(run(macro, "geant4", *variants))
        self.assertEqual(differences(ours.hits, theirs.hits, epoch), [])
        self.assertNotRegex(ours.log, "lost to faults|were not on")
        return ours

    def refuses(self, macro: str, *variants: str, naming: str) -> None:
        result = run(macro, *variants)
        self.assertNotEqual(result.status, 0, result.log)
        self.assertRegex(result.log, f"(?s)navray001.*{naming}")
        self.assertEqual(result.hits, [])

    def test_the_c_library_links(self) -> None:
        self.assertIn("event 0: sensor", subprocess.check_output(PROGRAMS / "flash", text=True))

    def test_the_example_runs_and_its_comparison_agrees(self) -> None:
        macro = (EXAMPLE / "muons.mac").read_text().replace("beamOn 20", "beamOn 3")
        log = self.succeeds(run(macro, example=True, manager="Tasking", threads=2)).log
        self.assertRegex(log, r"(?s)cathode\s+hits.*glass\s+hits.*the hits agree")

    def test_the_comparison_tells_when_hits_differ(self) -> None:
        log = self.succeeds(run("/navray/offload compare\n" + PLAIN, "timeCut")).log
        self.assertIn("the hits DIFFER", log)

    def test_the_statistics_see_a_tenth_less_efficiency(self) -> None:
        a, b = (run(f"{START}{ELECTRONS}/test/efficiency {it}\n{BEAM}").hits for it in (0.5, 0.45))
        self.assertIn("run 0: cathode hits", " ".join(differences(a, b)))

    def test_gensteps_of_both_kinds_of_light(self) -> None:
        muons = "/gps/particle mu-\n/gps/energy 1 GeV\n/gps/direction 0.3 0 1\n/gps/position 0 150 400 mm\n"
        for source in ELECTRONS, muons:
            followed, from_gensteps, _ = self.agrees(START + source + BEAM).counts()
            self.assertGreater(from_gensteps, 0.9 * followed)

    def test_primary_photons_that_are_late(self) -> None:
        result = self.agrees(START + PHOTONS + "/gps/time 1 s\n" + BEAM, epoch=1e9)
        self.assertGreaterEqual(result.counts()[0], 500 * EVENTS)

    def test_every_solid_and_placement(self) -> None:
        macro = START + ELECTRONS + "/gps/number 2\n" + BEAM
        ours, theirs = (self.succeeds(run(macro, "zoo", *it)) for it in ([], ["geant4"]))
        self.assertEqual(differences(ours.hits, theirs.hits), [])
        volumes = {re.sub(r":\d+", "", hit["path"]) for hit in ours.hits}
        self.assertEqual(len(volumes), 37)
        # Each hit is sought in Geant4's geometry, which tests a solid far better than counts do.
        unmatched = re.findall(r"(\d+) of \d+ hits were not", ours.log)
        self.assertLessEqual(sum(map(int, unmatched)), 5)

    def test_optical_parameters(self) -> None:
        for setting in (
            "scintillation/setFiniteRiseTime true",
            "scintillation/setByParticleType true",
            "scintillation/setStackPhotons false",
            "wls/setTimeProfile exponential",
            "processActivation OpWLS false",
            "boundary/setInvokeSD false",
        ):
            with self.subTest(setting):
                start = START.replace("/run/init", f"/process/optical/{setting}\n/run/init")
                more = "/gps/energy 12 MeV\n" if "Stack" in setting else ""
                self.agrees(start + ELECTRONS + more + BEAM)

    def test_unusual_properties(self) -> None:
        for variant in "lossy", "multiplying", "spline", "coated", "veiled":
            with self.subTest(variant):
                self.agrees(PLAIN, variant)

    def test_absorbed_photons_scintillate_as_in_geant4(self) -> None:
        self.agrees("/run/initialize\n" + ELECTRONS + "/gps/energy 20 keV\n" + BEAM, "bright")

    def test_direct_light_arrives_when_its_speeds_say(self) -> None:
        """From the ball's centre to a cathode, with Geant4's sample too."""
        source = PHOTONS + "/gps/position 0 0 0 mm\n/gps/direction 60 60 475\n"
        source += "/gps/polarization 0.70710678 -0.70710678 0\n"
        hits = self.succeeds(run("/run/initialize\n" + source + BEAM, "speeds", "prescaler")).hits
        aimed = [
            hit for hit in hits if math.hypot(float(hit["x"]) + 40, float(hit["y"]) + 40) < 1e-3
        ]
        self.assertGreater(len(aimed), 5000)
        expected = 60 / 100 + (math.hypot(60, 60, 475) - 60) / 200
        # Light may also go to and fro across the ball first.
        late = [
            hit for hit in aimed if abs((float(hit["time"]) - expected + 0.6) % 1.2 - 0.6) > 1e-5
        ]
        self.assertEqual(late, [])

    def test_changes_between_runs(self) -> None:
        changes = "/test/efficiency 0.9", "/test/moveWall 330", "/process/inactivate OpAbsorption"
        self.agrees(PLAIN + "".join(f"{change}\n{BEAM}" for change in changes))

    def test_a_geometry_that_is_built_again(self) -> None:
        macro = f"{PLAIN}/test/moveWall 330\n{BEAM}/run/reinitializeGeometry true\n{BEAM}"
        self.agrees(macro)
        ours, theirs = (
            self.succeeds(run(macro, *it, manager="Tasking", threads=3)) for it in ([], ["geant4"])
        )
        self.assertEqual(differences(ours.hits, theirs.hits), [])

    def test_properties_that_are_replaced(self) -> None:
        """Geant4 alone would read the deleted ones, unless it is told."""
        start = PLAIN + "/test/cloud 100\n"
        ours = self.succeeds(run(start + BEAM))
        theirs = self.succeeds(run(start + "/run/physicsModified\n" + BEAM, "geant4"))
        self.assertEqual(differences(ours.hits, theirs.hits), [])

    def test_actions_that_alone_score_the_light(self) -> None:
        for more in [], ["calorimeter"]:
            self.refuses(PLAIN, "blind", "scorer", *more, naming="Labeller, .*Scorer")
        result = self.agrees(PLAIN, "blind", "scorer", "prescaler", own=ONLY_DETECTIONS)
        self.assertGreater(result.counts()[0], 20 * result.counts()[2])

    def test_a_detection_does_not_linger_in_the_boundarys_status(self) -> None:
        """It does in Geant4, for a photon that is absorbed in its first step."""
        results = (run(PLAIN, "scorer", "careless", "calorimeter", *it) for it in ([], ["geant4"]))
        ours, theirs = (sum(hit["creator"] == "stale" for hit in it.hits) for it in results)
        self.assertLess(ours, theirs)

    def test_light_from_within_a_detector(self) -> None:
        self.assertGreater(self.agrees(PLAIN, "calorimeter", "inWater").counts()[0], 10_000)

    def test_actions_that_score_and_prescale(self) -> None:
        followed, _, tracked = self.agrees(PLAIN, "scorer", "prescaler").counts()
        self.assertGreater(followed, 20 * tracked)
        result = self.agrees(PLAIN, "scorer", own="/navray/ignoreActions true\n")
        self.assertGreater(result.counts()[1], 0)

    def test_a_detector_in_the_scintillator(self) -> None:
        followed, _, tracked = self.agrees(PLAIN, "calorimeter").counts()
        self.assertGreater(followed, 20 * tracked)
        watched = self.agrees(PLAIN, "calorimeter", "watcher")
        self.assertEqual(watched.counts()[0], 0)
        self.assertIn('"calorimeter" answers', watched.log)
        ignored = run("/navray/detector calorimeter none\n" + PLAIN, "calorimeter", "watcher")
        self.assertGreater(self.succeeds(ignored).counts()[1], 0)

    def test_the_callback_gets_the_detections(self) -> None:
        ours = self.succeeds(run(PLAIN, "--physics", "callback", example=True)).hits
        theirs = self.succeeds(run(PLAIN, "--physics", "geant4", example=True)).hits
        self.assertEqual({hit["creator"] for hit in ours if "cathode" in hit["path"]}, {""})
        for hit in ours + theirs:
            hit["creator"] = "OpWLS"  # which the callback does not give
        self.assertEqual(differences(ours, theirs), [])

    def test_with_the_offload_off_the_hits_are_geant4s_own(self) -> None:
        macro = PLAIN.replace(BEAM, "/run/beamOn 10\n")
        ours = self.succeeds(run("/navray/offload off\n" + macro, "fog", "blob"))
        self.assertEqual(ours.hits, run(macro, "geant4", "fog", "blob").hits)

    def test_hits_depend_on_the_seed_and_not_on_threads(self) -> None:
        macro = PLAIN + "/test/efficiency 0.9\n" + BEAM
        for variants in [], ["prescaler", "calorimeter"]:
            first = self.succeeds(run(macro, *variants, manager="MT")).hits
            for manager, threads in ("MT", 3), ("Tasking", 4):
                other = self.succeeds(run(macro, *variants, manager=manager, threads=threads))
                # A thread's first event depends on the thread with G4OpticalPhysics too.
                self.assertLessEqual(events_that_differ(first, other.hits), threads)
        reseeded = run("/random/setSeeds 5 6\n" + macro, *variants, manager="MT")
        self.assertEqual(events_that_differ(first, reseeded.hits), 2 * EVENTS)

    def test_what_cannot_be_honoured_is_named(self) -> None:
        self.refuses(PLAIN, "blob", naming='"amoeba" is a Blob')
        self.refuses(PLAIN, "fog", naming='"pea soup"')
        self.refuses(PLAIN, "limits", naming='"tank" has user limits')
        self.refuses(PLAIN, "dichroic", naming='"film".*dichroic')
        self.refuses(START + "/process/inactivate OpBoundary\n" + BEAM, naming="OpBoundary")
        self.refuses("/navray/detector pmt none\n" + PLAIN, naming='"pmt".*cathode')
        self.refuses("/navray/device cuda:99\n" + PLAIN, naming="GPU|CUDA|cuda")
        mesh = "/score/create/boxMesh grid\n/score/mesh/boxSize 1 1 1 m\n/score/quantity/nOfStep n\n/score/close\n"
        self.refuses("/run/initialize\n" + mesh + BEAM, "mesh", naming='"grid"')

    def test_actions_that_end_photons_are_named(self) -> None:
        self.refuses(PLAIN, "timeCut", naming="TimeCut has stopped")
        result = run(PLAIN, "prescaler", "shiftedToo")
        self.assertRegex(result.log, "Prescaler has killed a wavelength-shifted")
        self.assertNotEqual(result.status, 0)


if __name__ == "__main__":
    # A fatal G4Exception aborts.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    unittest.main()
