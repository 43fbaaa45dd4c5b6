// Geant4's processes of optical photons, which can be told how a photon's next step ends.
#pragma once

#include <G4OpAbsorption.hh>
#include <G4OpBoundaryProcess.hh>
#include <G4OpMieHG.hh>
#include <G4OpRayleigh.hh>
#include <G4OpWLS.hh>
#include <G4OpWLS2.hh>

#include <optional>
#include <string>
#include <vector>

namespace navray::detail {

// What navray has found that a photon does next.
enum class Fate {
    unknown,
    arrives, // at a boundary, where Geant4 decides
    detected,
    absorbed, // in the bulk
};

// What the boundary process asks and tells.
class BoundaryWatcher {
  public:
    virtual void before_boundary(const G4Step &step) = 0;
    virtual void after_boundary(const G4Step &step, bool is_detected, bool is_killed) = 0;

    Fate fate = Fate::unknown;
    // What the boundary process reports in place of its own, until it next decides for itself.
    std::optional<G4OpBoundaryProcessStatus> status;
    bool hides_detections = false; // from sensitive detectors

  protected:
    ~BoundaryWatcher() = default;
};

// One of the two processes of wavelength shifting, with the keys of its properties.
struct Shifter {
    const G4VProcess *process;
    std::string suffix;
    int length, spectrum, photons;
    bool is_fixed; // whether its delay is
};

// Whether optical photons have the process, and it is switched on.
bool is_active(const G4VProcess *process);

// Those of one thread. Any that G4OpticalParameters has switched off is null.
struct PhotonProcesses {
    // Gives them to the optical photon, in the order of G4OpticalPhysics.
    explicit PhotonProcesses(BoundaryWatcher &watcher);

    // Stops the run if optical photons have a process that navray cannot stand in for.
    void check() const;
    // Those that are active.
    std::vector<Shifter> shifters() const;
    void renew_rayleigh_lengths();
    const G4PhysicsVector *rayleigh_lengths(const G4Material &material) const;
    // Whether the energy that an optical photon deposits makes light, as in G4OpticalPhysics.
    bool scintillates() const { return is_active(scintillation); }

    G4VProcess *absorption = nullptr, *mie = nullptr, *boundary = nullptr, *scintillation = nullptr;
    G4OpRayleigh *rayleigh = nullptr;
    G4VProcess *wls = nullptr, *wls2 = nullptr;
};

} // namespace navray::detail
