#include "roles.hh"

#include "messages.hh"
#include "optics.hh"

#include <G4PhysicalVolumeStore.hh>
#include <G4VSensitiveDetector.hh>
#include <G4VSolid.hh>

namespace navray::detail {

namespace {

// navray follows one photon out of a shifter, and so cannot give a detector two.
bool multiplies_light(const G4Material *material) {
    return constant(material, kWLSMEANNUMBERPHOTONS, 1) > 1 ||
           constant(material, kWLSMEANNUMBERPHOTONS2, 1) > 1;
}

// The room, as bounding boxes, that the scintillators in a volume take, by their detector or else
// by their own volume.
using Rooms = std::map<const void *, double>;

const Rooms &scintillators_in(const G4LogicalVolume &volume,
                              std::map<const G4LogicalVolume *, Rooms> &known) {
    const auto [entry, is_new] = known.try_emplace(&volume);
    Rooms &rooms = entry->second;
    if (!is_new) return rooms;
    for (size_t index = 0; index < volume.GetNoDaughters(); ++index) {
        const G4VPhysicalVolume &daughter = *volume.GetDaughter(index);
        for (const auto &[owner, room] : scintillators_in(*daughter.GetLogicalVolume(), known))
            rooms[owner] += room * daughter.GetMultiplicity();
    }
    if (scintillates(volume.GetMaterial())) {
        G4ThreeVector low, high;
        volume.GetSolid()->BoundingLimits(low, high);
        const void *detector = volume.GetSensitiveDetector();
        rooms[detector ? detector : &volume] +=
            (high - low).x() * (high - low).y() * (high - low).z();
    }
    return rooms;
}

} // namespace

// A detector with a sliver of the scintillator is more likely a photosensor that is modelled in it.
// Little light is born there, so a sample would miss it, and handing it over costs little.
Roles::Roles(const G4LogicalVolume &world) {
    std::map<const G4LogicalVolume *, Rooms> known;
    const Rooms &rooms = scintillators_in(world, known);
    double largest = 0;
    for (const auto &[owner, room] : rooms) largest = std::max(largest, room);
    for (const auto &[owner, room] : rooms)
        if (room > 0.05 * largest) calorimeters_.insert(owner);
}

Role Roles::assign(const G4LogicalVolume &volume, const G4Material *material,
                   const Settings &settings, const PhotonProcesses &processes) {
    Role role = Role::plain;
    if (processes.scintillates() && scintillates(material)) role = Role::ends;
    if (const G4VSensitiveDetector *detector = volume.GetSensitiveDetector()) {
        std::optional<Needs> needs;
        for (const G4String &name : {detector->GetName(), detector->GetFullPathName()}) {
            detectors_.insert(name);
            if (const auto given = settings.detectors.find(name); given != settings.detectors.end())
                needs = given->second;
        }
        if (!detector->isActive()) needs = Needs::none;
        if (!needs && scintillates(material) && calorimeters_.count(detector) > 0)
            role = Role::sampled;
        else if (needs == Needs::deposits) role = Role::ends;
        else if (needs != Needs::none)
            role = can_be_entered(volume, material) ? Role::handed : Role::closed;
    }
    if (multiplies_light(material)) role = Role::handed;

    has_ends |= needs_ends(role);
    has_sampled |= role == Role::sampled;
    if (role != Role::plain) roles_[{&volume, material}] = role;
    return role;
}

// If in doubt it can be, since Geant4 then decides.
bool Roles::can_be_entered(const G4LogicalVolume &volume, const G4Material *material) {
    if (!openings_) {
        Openings &openings = openings_.emplace();
        const auto lets_light_in = [&](const G4OpticalSurface *surface) {
            openings.any_without_index |= !is_opaque(surface) && !is_open(surface);
            return !is_opaque(surface);
        };
        for (const auto &[wrapped, skin] : *G4LogicalSkinSurface::GetSurfaceTable())
            openings.any_skin |= lets_light_in(optical(skin));
        // The tables may still hold surfaces of volumes that were deleted.
        const auto &store = *G4PhysicalVolumeStore::GetInstance();
        const std::set<const G4VPhysicalVolume *> live(store.begin(), store.end());
        for (const auto &[sides, border] : *G4LogicalBorderSurface::GetSurfaceTable())
            if (live.count(sides.second) > 0 && lets_light_in(optical(border)))
                openings.by_border.insert(sides.second->GetLogicalVolume());
    }
    if (!property(material, kRINDEX) && !openings_->any_without_index) return false;
    if (!is_opaque(optical(G4LogicalSkinSurface::GetSurface(&volume)))) return true;
    return openings_->any_skin || openings_->by_border.count(&volume) > 0;
}

void Roles::check_names(const Settings &settings) const {
    for (const auto &[name, needs] : settings.detectors) {
        if (detectors_.count(name) > 0) continue;
        std::string known;
        for (const std::string &other : detectors_) known += ' ' + other;
        stop("/navray/detector names " + in_quotes(name) +
             ", but no volume has such a detector. There are:" + (known.empty() ? " none" : known));
    }
}

} // namespace navray::detail
