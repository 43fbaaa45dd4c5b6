// Finds navray's points in Geant4's geometry. Use it only between tracks: any navigator changes the
// state of replicated and parameterised volumes.
#pragma once

#include "processes.hh"
#include "roles.hh"

#include <G4Navigator.hh>

namespace navray::detail {

// Where Geant4 takes up a photon for the step in which it meets its fate.
struct LastStep {
    G4ThreeVector start;
    double length = 0; // from there to navray's point
    std::unique_ptr<G4TouchableHistory> near, far;
    const G4Material *material = nullptr;
    Role role = Role::plain; // of the near volume
    Fate fate = Fate::unknown;
};

class Locator {
  public:
    Locator(G4VPhysicalVolume &world, const Roles &roles) : roles_(roles) {
        navigator_.SetWorldVolume(&world);
    }

    struct Place {
        const G4LogicalVolume *volume = nullptr;
        Role role = Role::plain;
    };
    // Has no volume outside the world, or if rounding to floats could take the point to another.
    Place birthplace(const G4ThreeVector &point, const G4ThreeVector &direction);

    // A photon that navray has detected, on a surface or on a volume that is handed over. The fate
    // is unknown if Geant4 has no such boundary there, and `near` is null outside the world.
    LastStep of_hit(const G4ThreeVector &point, const G4ThreeVector &direction, double energy);
    // One that ended on a boundary, or in the bulk. Nothing unless its volume needs the ends.
    std::optional<LastStep> of_surface_absorption(const G4ThreeVector &point,
                                                  const G4ThreeVector &direction);
    std::optional<LastStep> of_bulk_absorption(const G4ThreeVector &point,
                                               const G4ThreeVector &direction);

  private:
    const G4VPhysicalVolume *locate(const G4ThreeVector &point, const G4ThreeVector &direction);
    Role role_of(const G4VPhysicalVolume &volume) const;
    LastStep start_before(const G4ThreeVector &point, const G4ThreeVector &direction,
                          double length);
    const G4VPhysicalVolume *cross(const LastStep &step, const G4ThreeVector &direction);

    const Roles &roles_;
    G4Navigator navigator_;
    // A ball that lies within one volume. Most photons are born near the one before.
    G4ThreeVector centre_;
    double radius_ = 0;
    Place place_;
};

} // namespace navray::detail
