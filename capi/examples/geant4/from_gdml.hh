// A detector from a GDML file.
#pragma once

#include "tank.hh"

#include <G4GDMLParser.hh>
#include <G4LogicalBorderSurface.hh>
#include <G4LogicalSkinSurface.hh>
#include <G4LogicalVolumeStore.hh>
#include <G4OpticalSurface.hh>
#include <G4SDManager.hh>
#include <G4VUserDetectorConstruction.hh>

// Its sensors are the volumes behind surfaces with an EFFICIENCY. Those whose names begin with
// `prefix`, unless that is empty, get a surface that detects all light.
class FromGdml : public G4VUserDetectorConstruction {
  public:
    FromGdml(const std::string &path, const std::string &prefix, HitTable &table)
        : prefix_(prefix), table_(table) {
        parser_.Read(path, false);
    }

    G4VPhysicalVolume *Construct() override {
        auto *ideal = new G4OpticalSurface("ideal", glisur, polished, dielectric_metal);
        ideal->SetMaterialPropertiesTable(
            table_of({{"REFLECTIVITY", {0, 0, 0}}, {"EFFICIENCY", {1, 1, 1}}}));
        for (G4LogicalVolume *volume : *G4LogicalVolumeStore::GetInstance())
            if (!prefix_.empty() && volume->GetName().rfind(prefix_, 0) == 0)
                new G4LogicalSkinSurface("ideal", volume, ideal);
        return parser_.GetWorldVolume();
    }

    void ConstructSDandField() override {
        auto *counter = new PhotonCounter("sensors", PhotonCounter::surface, table_);
        G4SDManager::GetSDMpointer()->AddNewDetector(counter);
        for (const auto &[sides, border] : *G4LogicalBorderSurface::GetSurfaceTable())
            if (detects(border)) sides.second->GetLogicalVolume()->SetSensitiveDetector(counter);
        for (G4LogicalVolume *volume : *G4LogicalVolumeStore::GetInstance())
            if (detects(G4LogicalSkinSurface::GetSurface(volume)))
                volume->SetSensitiveDetector(counter);
    }

  private:
    static bool detects(const G4LogicalSurface *logical) {
        const auto *surface =
            logical ? dynamic_cast<G4OpticalSurface *>(logical->GetSurfaceProperty()) : nullptr;
        const auto *table = surface ? surface->GetMaterialPropertiesTable() : nullptr;
        const auto *efficiency = table ? table->GetProperty(kEFFICIENCY) : nullptr;
        for (size_t point = 0; efficiency && point < efficiency->GetVectorLength(); ++point)
            if ((*efficiency)[point] > 0) return true;
        return false;
    }

    G4GDMLParser parser_;
    std::string prefix_;
    HitTable &table_;
};
