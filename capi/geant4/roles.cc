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

bool detects(const G4OpticalSurface *surface) {
    const G4MaterialPropertyVector *efficiency = property(surface, kEFFICIENCY);
    for (size_t point = 0; efficiency && point < efficiency->GetVectorLength(); ++point)
        if ((*efficiency)[point] > 0) return true;
    return false;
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
        has_photosensor |=
            (role == Role::handed && property(material, kRINDEX)) ||
            (detector->isActive() && openings().behind_efficiency.count(&volume) > 0);
    }
    if (multiplies_light(material)) role = Role::handed;

    has_ends |= needs_ends(role);
    has_sampled |= role == Role::sampled;
    if (role != Role::plain) roles_[{&volume, material}] = role;
    return role;
}

const Roles::Openings &Roles::openings() {
    if (openings_) return *openings_;
    Openings &found = openings_.emplace();
    const auto lets_light_in = [&](const G4OpticalSurface *surface) {
        found.any_without_index |= !is_opaque(surface) && !is_open(surface);
        return !is_opaque(surface);
    };
    for (const auto &[wrapped, skin] : *G4LogicalSkinSurface::GetSurfaceTable()) {
        found.any_skin |= lets_light_in(optical(skin));
        if (detects(optical(skin))) found.behind_efficiency.insert(wrapped);
    }
    // The tables may still hold surfaces of volumes that were deleted.
    const auto &store = *G4PhysicalVolumeStore::GetInstance();
    const std::set<const G4VPhysicalVolume *> live(store.begin(), store.end());
    for (const auto &[sides, border] : *G4LogicalBorderSurface::GetSurfaceTable()) {
        if (live.count(sides.second) == 0) continue;
        const G4LogicalVolume *behind = sides.second->GetLogicalVolume();
        if (lets_light_in(optical(border))) found.by_border.insert(behind);
        if (detects(optical(border))) found.behind_efficiency.insert(behind);
    }
    return found;
}

// If in doubt it can be, since Geant4 then decides.
bool Roles::can_be_entered(const G4LogicalVolume &volume, const G4Material *material) {
    if (!property(material, kRINDEX) && !openings().any_without_index) return false;
    if (!is_opaque(optical(G4LogicalSkinSurface::GetSurface(&volume)))) return true;
    return openings().any_skin || openings().by_border.count(&volume) > 0;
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
