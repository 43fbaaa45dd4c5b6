#include "locator.hh"

#include "optics.hh"

#include <G4SystemOfUnits.hh>

namespace navray::detail {

namespace {

// How far before a boundary a last step starts. The first is more than navray's rounding in a body
// of some metres; less suits thin films, and more suits grazing light and larger bodies.
constexpr double run_ups[] = {1e-3 * mm, 1e-4 * mm, 1e-5 * mm, 1e-6 * mm,
                              1e-2 * mm, 0.1 * mm,  1 * mm};

} // namespace

const G4VPhysicalVolume *Locator::locate(const G4ThreeVector &point,
                                         const G4ThreeVector &direction) {
    return navigator_.LocateGlobalPointAndSetup(point, &direction, false, false);
}

// A parameterised volume has the material of the copy that was located last.
Role Locator::role_of(const G4VPhysicalVolume &volume) const {
    return roles_.of(volume.GetLogicalVolume(), volume.GetLogicalVolume()->GetMaterial());
}

Locator::Place Locator::birthplace(const G4ThreeVector &point, const G4ThreeVector &direction) {
    const double rounding = FLT_EPSILON * point.mag() + 1e-6 * mm;
    if ((point - centre_).mag() + rounding < radius_) return place_;
    const G4VPhysicalVolume *volume = locate(point, direction);
    if (!volume) return {};
    place_ = {volume->GetLogicalVolume(), role_of(*volume)};
    centre_ = point, radius_ = navigator_.ComputeSafety(point);
    if (radius_ > rounding) return place_;
    // A source may stand on a seam, at a place that floats hold exactly.
    return G4ThreeVector(float(point.x()), float(point.y()), float(point.z())) == point ? place_
                                                                                        : Place{};
}

LastStep Locator::start_before(const G4ThreeVector &point, const G4ThreeVector &direction,
                               double length) {
    LastStep step;
    step.start = point - length * direction, step.length = length;
    if (const G4VPhysicalVolume *volume = locate(step.start, direction)) {
        step.near.reset(navigator_.CreateTouchableHistory());
        step.material = volume->GetLogicalVolume()->GetMaterial(), step.role = role_of(*volume);
    }
    return step;
}

// The volume beyond the boundary that the step meets at about its end, if there is one.
const G4VPhysicalVolume *Locator::cross(const LastStep &step, const G4ThreeVector &direction) {
    double safety;
    const double distance = navigator_.ComputeStep(step.start, direction, 4 * step.length, safety);
    // The boundary process passes over a step as short as Geant4's tolerance.
    if (distance > 2 * step.length || distance < 2e-8 * mm) return nullptr;
    navigator_.SetGeometricallyLimitedStep();
    return navigator_.LocateGlobalPointAndSetup(step.start + distance * direction, &direction,
                                                true);
}

LastStep Locator::of_hit(const G4ThreeVector &point, const G4ThreeVector &direction,
                         double energy) {
    for (const double length : run_ups) {
        LastStep step = start_before(point, direction, length);
        // Near an edge, the start may lie in a volume that the photon cannot have come from.
        if (!step.near || step.role == Role::handed || !property(step.material, kRINDEX)) continue;
        const G4VPhysicalVolume *far = cross(step, direction);
        if (!far) continue;
        const auto *efficiency =
            property(surface_between(*step.near->GetVolume(), *far), kEFFICIENCY);
        if (role_of(*far) == Role::handed) step.fate = Fate::arrives;
        else if (efficiency && efficiency->Value(energy) > 0) step.fate = Fate::detected;
        else continue;
        step.far.reset(navigator_.CreateTouchableHistory());
        return step;
    }
    return start_before(point, direction, run_ups[0]);
}

std::optional<LastStep> Locator::of_surface_absorption(const G4ThreeVector &point,
                                                       const G4ThreeVector &direction) {
    LastStep step = start_before(point, direction, run_ups[0]);
    const G4VPhysicalVolume *far = needs_ends(step.role) ? cross(step, direction) : nullptr;
    if (!far) return {};
    // Only a missing refractive index makes Geant4 deposit the energy, and then it always does.
    const G4OpticalSurface *surface = surface_between(*step.near->GetVolume(), *far);
    const bool deposits =
        !property(step.material, kRINDEX) ||
        (is_back_painted(surface) && !property(surface, kRINDEX)) ||
        (is_open(surface) && !property(far->GetLogicalVolume()->GetMaterial(), kRINDEX));
    step.fate = Fate::arrives;
    return deposits ? std::optional(std::move(step)) : std::nullopt;
}

std::optional<LastStep> Locator::of_bulk_absorption(const G4ThreeVector &point,
                                                    const G4ThreeVector &direction) {
    LastStep step = start_before(point, direction, 0);
    step.fate = Fate::absorbed;
    return needs_ends(step.role) ? std::optional(std::move(step)) : std::nullopt;
}

} // namespace navray::detail
