#include "session.hh"

#include <G4RunManagerFactory.hh>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <utility>

#include <unistd.h>

namespace navray::detail {

namespace {

// Loads a description by way of files that no one else can read. Gives the error, or "".
std::string load_files(const navray_device *device, const Description &description,
                       const std::string &precision, navray_detector **detector) {
    const char *scratch = std::getenv("TMPDIR");
    std::string folder = std::string(scratch && *scratch ? scratch : "/tmp") + "/navray-XXXXXX";
    if (!mkdtemp(folder.data())) return "cannot make the folder " + folder + "; set TMPDIR";
    const std::string gdml = folder + "/geometry.gdml", optics = folder + "/optics.yaml";
    navray_detector_options options{};
    options.size = sizeof options;
    options.precision = precision.c_str();
    options.optics = optics.c_str();
    options.physics = description.physics.c_str();
    std::string error;
    if (!(std::ofstream(gdml) << description.gdml << std::flush) ||
        !(std::ofstream(optics) << description.optics << std::flush))
        error = "cannot write in " + folder + "; set TMPDIR";
    else if (navray_detector_load(device, gdml.c_str(), &options, detector) != NAVRAY_OK)
        error = navray_last_error();
    std::error_code ignored;
    std::filesystem::remove_all(folder, ignored);
    return error;
}

// The file that a message names is gone, and the user never saw it.
std::string without_file(const std::string &message) {
    const size_t file = message.find("geometry.gdml"), end = message.find(": ", file);
    return end == std::string::npos ? message : message.substr(end + 2);
}

} // namespace

std::shared_ptr<const Scene> Session::scene(G4VPhysicalVolume &world,
                                            const PhotonProcesses &processes) {
    const std::lock_guard lock(mutex_);
    if (scene_) return scene_;
    Description description = describe(world, settings, processes);
    if (const std::string file = std::exchange(settings.geometry_file, {}); !file.empty())
        if (!(std::ofstream(file) << description.gdml << std::flush)) stop("Cannot write " + file);
    const G4RunManager *master = G4RunManagerFactory::GetMasterRunManager();
    const int workers = master ? master->GetNumberOfThreads() : 1;
    load(description, settings.threads > 0 ? settings.threads : std::max(workers, 1));
    if (processes.scintillates())
        note("Optical photons have the process Scintillation, as in G4OpticalPhysics. Those that a "
             "scintillator absorbs then make light, which is slow. It also gives Geant4's own "
             "photons a wrong speed after each refraction, so their times may differ from "
             "navray's. To end both, use /process/inactivate Scintillation opticalphoton");
    return scene_ = std::make_shared<Scene>(
               Scene{detector_, std::move(description.roles), description.has_first_shifter});
}

void Session::load(const Description &description, int threads) {
    const std::hash<std::string> hash;
    const size_t wanted =
        hash(std::to_string(hash(description.gdml)) + description.optics + description.physics +
             settings.device + settings.precision + std::to_string(threads));
    if (detector_ && wanted == loaded_) return;
    detector_.reset();
    navray_device *opened;
    check(navray_device_open(settings.device.c_str(), threads, &opened));
    const Owned<navray_device> device(opened, navray_device_free);
    const char *name;
    check(navray_device_name(opened, &name));
    navray_detector *detector = nullptr;
    const std::string error = load_files(opened, description, settings.precision, &detector);
    if (!error.empty()) stop("navray cannot take the geometry: " + without_file(error));
    detector_.reset(detector, navray_detector_free);
    device_name_ = name, loaded_ = wanted;
    for (const char *warning : Span(navray_detector_warnings, detector))
        note(without_file(warning));
}

void Session::note(const std::string &text) {
    const std::lock_guard lock(mutex_);
    if (notes_.insert(text).second) G4cerr << "navray: " << text << G4endl;
}

void Session::add(const Tally &tally) {
    const std::lock_guard lock(mutex_);
    tally_.add(tally);
    check_watching();
    // As in navray's own jobs, a few faults are reported and over 1% is a failure.
    if (tally_.faults > 100 + tally_.offloaded / 100)
        stop("navray could not follow " + std::to_string(tally_.faults) + " of " +
             std::to_string(tally_.offloaded) + " photons.");
    if (tally_.unmatched > 100 + tally_.ends / 100) stop(tally_.unmatched_text());
}

void Session::found_watching(const std::string &detector) {
    const std::lock_guard lock(mutex_);
    watching_ = detector;
    note("The detector " + in_quotes(detector) +
         " answers to optical steps with no deposit, so Geant4 tracks the light. If it does not "
         "need them, use /navray/detector " +
         detector + " deposits");
    check_watching();
}

void Session::check_watching() const {
    if (!watching_.empty() && tally_.offloaded > 0)
        stop("The detector " + in_quotes(watching_) +
             " answers to optical steps with no deposit, and has missed some. Say what it needs "
             "with /navray/detector " +
             watching_ + " steps|deposits|none");
}

void Session::end_run() {
    const std::lock_guard lock(mutex_);
    if (!scene_) return;
    G4cout << "navray: followed " << tally_.offloaded << " photons on " << device_name_ << ", "
           << tally_.as_gensteps << " of them from gensteps; Geant4 tracked " << tally_.tracked
           << G4endl;
    for (const auto &[volume, count] : tally_.born_in)
        if (count > tally_.offloaded / 10)
            G4cout << "navray: " << count << " were born in " << in_quotes(volume)
                   << ", whose light Geant4 must see; /navray/detector can change that" << G4endl;
    if (tally_.ill_polarised > tally_.offloaded / 10)
        G4cout << "navray: " << tally_.ill_polarised
               << " had a polarisation that is no unit vector across their direction" << G4endl;
    if (tally_.trapped > 0)
        G4cerr << "navray: " << tally_.trapped
               << " photons were trapped for a million reflections, which is slow; look for "
                  "overlaps, or a clear material with no ABSLENGTH"
               << G4endl;
    if (tally_.faults > 0)
        G4cerr << "navray: " << tally_.faults << " photons were lost to faults" << G4endl;
    if (tally_.unmatched > 0) G4cerr << "navray: " << tally_.unmatched_text() << G4endl;
    if (settings.mode == Mode::compare) tally_.print_comparison();
    scene_.reset(), watching_.clear(), tally_ = {};
}

} // namespace navray::detail
