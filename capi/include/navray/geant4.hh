// Optical physics for Geant4 whose photons navray follows. docs/geant4.md describes it.
#pragma once

#include <G4OpticalPhysics.hh>
#include <G4ThreeVector.hh>
#include <G4TouchableHandle.hh>

#include <functional>
#include <memory>
#include <vector>

class G4Event;

namespace navray {

namespace detail {
class Session;
}

// A photon that a surface with an EFFICIENCY has detected, in Geant4's units.
struct Hit {
    G4TouchableHandle touchable; // the volume behind the surface
    G4ThreeVector position, direction, polarisation;
    G4double time, energy, weight;
    G4int parent_id; // the track that made the light, or 0 for a primary photon
};

// Takes the place of G4OpticalPhysics, and adds the commands of /navray/. Make only one.
class OpticalPhysics : public G4OpticalPhysics {
  public:
    using HitCallback = std::function<void(const G4Event &, const std::vector<Hit> &)>;

    explicit OpticalPhysics(G4int verbose = 0, const G4String &name = "Optical");

    // From the next run on, detections at surfaces go to `callback` and not to sensitive detectors.
    // It is called once for each event, on that event's thread, before EndOfEventAction.
    void SetHitCallback(HitCallback callback);

    void ConstructParticle() override;
    void ConstructProcess() override;

  private:
    std::shared_ptr<detail::Session> session_;
};

} // namespace navray
