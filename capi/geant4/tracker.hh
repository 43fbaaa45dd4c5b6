// Has Geant4 track a photon, from its birth or from where navray has left it. So the application's
// detectors and actions get real tracks and steps.
#pragma once

#include "locator.hh"

#include <G4Track.hh>

class G4VTrajectory;

namespace navray::detail {

using Track = std::unique_ptr<G4Track>;

// A photon at navray's last point.
struct PhotonState {
    G4ThreeVector position, direction, polarisation;
    double time, energy;
};

// What became of a photon that Geant4 has tracked.
struct Outcome {
    // Its first detection, or arrival at a volume that is handed over.
    const G4LogicalVolume *hit_volume = nullptr;
    double hit_time = 0, hit_energy = 0;
    // For a sampled photon: what happened before that, and would not have in navray.
    std::string watching_detector;
    const char *interference = nullptr;
};

class Tracker final : public BoundaryWatcher {
  public:
    Tracker();
    ~Tracker();

    Outcome track(Track photon, bool is_sample = false);
    // `photon` is as it was born, which is how the tracking action sees it.
    void resume(Track photon, LastStep step, const PhotonState &state);
    // An id that no other track of this event has.
    int new_track_id();
    void wake_waiting_tracks();
    void store_trajectories();
    void end_event();

    PhotonProcesses processes{*this};
    const Roles *roles = nullptr; // null while the offload is off
    std::vector<Hit> hits;        // while it hides detections
    int blank_id = 0;             // of the track that wakes the others, and is to be dropped

  private:
    class Spy;

    void before_boundary(const G4Step &step) override;
    void after_boundary(const G4Step &step, bool is_detected, bool is_killed) override;
    void note_hit(const G4Step &step);
    bool ended_by_physics(const G4Step &step) const;
    void stack_remains(Track photon);

    std::unique_ptr<Spy> spy_;
    std::vector<std::unique_ptr<G4VTrajectory>> trajectories_;
    Outcome outcome_;
    bool is_sample_ = false, was_killed_at_boundary_ = false;
};

} // namespace navray::detail
