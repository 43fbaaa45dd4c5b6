// What the commands of /navray/ set. They change only between runs.
#pragma once

#include <navray/geant4.hh>

#include <map>
#include <string>

namespace navray::detail {

enum class Mode { on, off, compare };

// Which steps of optical photons a sensitive detector needs.
enum class Needs { steps, deposits, none };

struct Settings {
    Mode mode = Mode::on;
    std::string device = "auto";
    // Applications have overlaps that Geant4 runs with, and beside those f32 can close a thin gap.
    std::string precision = "f64";
    std::string geometry_file; // where to keep the GDML that navray is given
    int threads = 0;           // 0 for as many as Geant4 has
    bool ignores_actions = false, only_detections = false;
    std::map<std::string, Needs> detectors;
    OpticalPhysics::HitCallback callback;
};

} // namespace navray::detail
