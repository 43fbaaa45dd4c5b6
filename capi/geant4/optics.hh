// Questions about Geant4's optical properties and surfaces.
#pragma once

#include <G4LogicalBorderSurface.hh>
#include <G4LogicalSkinSurface.hh>
#include <G4LogicalVolume.hh>
#include <G4Material.hh>
#include <G4OpticalSurface.hh>
#include <G4VPhysicalVolume.hh>

namespace navray::detail {

// Of a material or an optical surface, either of which may be null.
template <class Owner> G4MaterialPropertyVector *property(const Owner *owner, int key) {
    const G4MaterialPropertiesTable *table = owner ? owner->GetMaterialPropertiesTable() : nullptr;
    return table ? table->GetProperty(key) : nullptr;
}

inline double constant(const G4Material *material, int key, double otherwise) {
    const G4MaterialPropertiesTable *table = material->GetMaterialPropertiesTable();
    return table && table->ConstPropertyExists(key) ? table->GetConstProperty(key) : otherwise;
}

inline bool scintillates(const G4Material *material) {
    return property(material, kSCINTILLATIONCOMPONENT1) ||
           property(material, kSCINTILLATIONCOMPONENT2) ||
           property(material, kSCINTILLATIONCOMPONENT3);
}

inline const G4OpticalSurface *optical(const G4LogicalSurface *surface) {
    return surface ? dynamic_cast<const G4OpticalSurface *>(surface->GetSurfaceProperty())
                   : nullptr;
}

// A border comes first, then the skin of a daughter that is entered, then that of the volume left.
inline const G4OpticalSurface *surface_between(const G4VPhysicalVolume &from,
                                               const G4VPhysicalVolume &to) {
    if (const auto *border = G4LogicalBorderSurface::GetSurface(&from, &to)) return optical(border);
    const G4LogicalVolume *first = from.GetLogicalVolume(), *second = to.GetLogicalVolume();
    if (to.GetMotherLogical() == first) std::swap(first, second);
    const auto *skin = G4LogicalSkinSurface::GetSurface(first);
    return optical(skin ? skin : G4LogicalSkinSurface::GetSurface(second));
}

// Whether light meets the far material as it does where there is no surface.
inline bool is_open(const G4OpticalSurface *surface) {
    return !surface || (surface->GetType() == dielectric_dielectric &&
                        (surface->GetFinish() == polished || surface->GetFinish() == ground));
}

inline bool is_back_painted(const G4OpticalSurface *surface) {
    return surface && (surface->GetFinish() == polishedbackpainted ||
                       surface->GetFinish() == groundbackpainted);
}

inline bool is_opaque(const G4OpticalSurface *surface) {
    if (!surface || property(surface, kTRANSMITTANCE)) return false;
    const G4OpticalSurfaceFinish finish = surface->GetFinish();
    return surface->GetType() == dielectric_metal ||
           (surface->GetType() == dielectric_dielectric &&
            (finish == polishedfrontpainted || finish == groundfrontpainted));
}

} // namespace navray::detail
