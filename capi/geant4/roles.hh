// What Geant4 has to see of the photons in each volume.
#pragma once

#include "processes.hh"
#include "settings.hh"

#include <optional>
#include <set>

class G4LogicalVolume;
class G4Material;

namespace navray::detail {

enum class Role {
    plain,   // nothing
    ends,    // the last steps, if they deposit energy
    sampled, // the same, and a sample of whole tracks shows that its detector wants no more
    closed,  // all steps, but no light can enter it
    handed,  // all steps, so navray hands over the photons that reach it
};

inline bool needs_ends(Role role) { return role == Role::ends || role == Role::sampled; }
inline bool is_geant4s(Role role) { return role == Role::closed || role == Role::handed; }

class Roles {
  public:
    explicit Roles(const G4LogicalVolume &world);

    // Gives a volume its role. A parameterised one has one for each of its materials.
    Role assign(const G4LogicalVolume &volume, const G4Material *material, const Settings &settings,
                const PhotonProcesses &processes);
    // Stops the run if /navray/detector has named a detector that no volume has.
    void check_names(const Settings &settings) const;

    Role of(const G4LogicalVolume *volume, const G4Material *material) const {
        const auto found = roles_.find({volume, material});
        return found == roles_.end() ? Role::plain : found->second;
    }

    bool has_ends = false, has_sampled = false;
    bool has_photosensor = false; // a detector that light enters, or behind an EFFICIENCY

  private:
    bool can_be_entered(const G4LogicalVolume &volume, const G4Material *material);

    std::map<std::pair<const G4LogicalVolume *, const G4Material *>, Role> roles_;
    std::set<std::string> detectors_;
    std::set<const void *> calorimeters_; // the detectors of the main scintillators

    // What the surfaces let through; they are looked at once, when first needed.
    struct Openings {
        bool any_skin = false, any_without_index = false;
        std::set<const G4LogicalVolume *> by_border, behind_efficiency;
    };
    const Openings &openings();
    std::optional<Openings> openings_;
};

} // namespace navray::detail
