// What all threads share: the settings, navray's copy of the geometry, and the run's tally.
#pragma once

#include "commands.hh"
#include "gdml.hh"
#include "messages.hh"
#include "tally.hh"

#include <mutex>

namespace navray::detail {

// The geometry on its device, for one run.
struct Scene {
    std::shared_ptr<navray_detector> detector;
    Roles roles;
    bool has_first_shifter;
};

class Session {
  public:
    // The first thread to ask in a run describes the geometry. It is loaded again if it has
    // changed.
    std::shared_ptr<const Scene> scene(G4VPhysicalVolume &world, const PhotonProcesses &processes);
    // Prints each text once.
    void note(const std::string &text);
    // Adds an event's tally, or part of one, to the run's.
    void add(const Tally &tally);
    // A sample has shown that `detector`, in a scintillator, wants every step.
    void found_watching(const std::string &detector);
    // On the master thread, whenever it comes to rest.
    void end_run();

    Settings settings;

  private:
    void load(const Description &description, int threads);
    void check_watching() const;

    Commands commands_{settings};
    std::recursive_mutex mutex_;
    std::shared_ptr<const Scene> scene_;
    std::shared_ptr<navray_detector> detector_;
    size_t loaded_ = 0; // the hash of all that detector_ was made from
    std::string device_name_, watching_;
    std::set<std::string> notes_;
    Tally tally_;
};

} // namespace navray::detail
