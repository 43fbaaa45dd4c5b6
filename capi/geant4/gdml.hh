// Describes the live geometry to navray. Geant4's own writer is not used: it is optional in a
// build, gives all copies of a parameterised volume one material, and mixes up surfaces' constants.
#pragma once

#include "roles.hh"

class G4VPhysicalVolume;

namespace navray::detail {

struct Description {
    Roles roles;
    std::string gdml{};
    std::string optics{};           // what GDML cannot say, as an optics file
    std::string physics{};          // the C interface's options
    bool has_first_shifter = false; // whether OpWLS is in use, and not just OpWLS2
};

Description describe(G4VPhysicalVolume &world, const Settings &settings,
                     const PhotonProcesses &processes);

} // namespace navray::detail
