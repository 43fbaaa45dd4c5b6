// Cerenkov and scintillation processes that can leave the making of photons to navray. Geant4 still
// says how many there are, so Birks's law, yields by particle and limits on steps are its own.
#pragma once

#include <G4VUserTrackInformation.hh>
#include <navray.h>

#include <vector>

class G4Step;
class G4VProcess;

namespace navray::detail {

// The light of one step. It travels on a secondary track, a G4QuasiOpticalPhoton, and so is killed
// or kept as that step's photons would be. Times count from that track's.
struct StepLight : G4VUserTrackInformation {
    std::vector<navray_genstep> gensteps;
};

class LightTaker {
  public:
    virtual bool is_on() const = 0;
    // Whether the light of this step may be handed over as gensteps.
    virtual bool takes(const G4Step &step) const = 0;

  protected:
    ~LightTaker() = default;
};

G4VProcess *new_cerenkov(const LightTaker &taker);
G4VProcess *new_scintillation(const LightTaker &taker);

} // namespace navray::detail
