// A painted tank of water, 1 m wide, with a ball of scintillator and a plate that shifts light. One
// wall has a grid of photocathodes, and another a row of glass sensors of growing size.
#pragma once

#include "scoring.hh"

#include <G4Box.hh>
#include <G4LogicalBorderSurface.hh>
#include <G4LogicalSkinSurface.hh>
#include <G4LogicalVolumeStore.hh>
#include <G4NistManager.hh>
#include <G4OpticalSurface.hh>
#include <G4Orb.hh>
#include <G4PVParameterised.hh>
#include <G4PVPlacement.hh>
#include <G4PVReplica.hh>
#include <G4SDManager.hh>
#include <G4VPVParameterisation.hh>
#include <G4VUserDetectorConstruction.hh>

// Tables have their values at 2, 3 and 4 eV; one value is a constant.
using Properties = std::map<std::string, std::vector<double>>;

inline G4MaterialPropertiesTable *table_of(const Properties &properties) {
    auto *table = new G4MaterialPropertiesTable;
    for (const auto &[name, values] : properties) {
        if (values.size() == 1) table->AddConstProperty(name, values[0]);
        else table->AddProperty(name, {2 * eV, 3 * eV, 4 * eV}, values);
    }
    return table;
}

// Materials outlive a geometry that is built again, and Geant4's processes point into their tables.
inline G4Material *material(const char *name, const Properties &properties = {}) {
    G4Material *found = G4NistManager::Instance()->FindOrBuildMaterial(name);
    if (!properties.empty() && !found->GetMaterialPropertiesTable())
        found->SetMaterialPropertiesTable(table_of(properties));
    return found;
}

inline G4LogicalVolume *box(const char *name, G4ThreeVector half, G4Material *filling) {
    return new G4LogicalVolume(new G4Box(name, half.x(), half.y(), half.z()), filling, name);
}

inline G4VPhysicalVolume *place(G4LogicalVolume *volume, G4LogicalVolume *mother,
                                G4ThreeVector position = {}) {
    return new G4PVPlacement(nullptr, position, volume, volume->GetName(), mother, false, 0);
}

struct GrowingRow : G4VPVParameterisation {
    void ComputeTransformation(int copy, G4VPhysicalVolume *volume) const override {
        volume->SetTranslation({0, (copy - 1.5) * 200, 0});
    }
    using G4VPVParameterisation::ComputeDimensions;
    void ComputeDimensions(G4Box &solid, int copy, const G4VPhysicalVolume *) const override {
        solid.SetYHalfLength(30 + 20 * copy);
    }
};

class Tank : public G4VUserDetectorConstruction {
  public:
    explicit Tank(HitTable &table) : table_(table) {}

    G4VPhysicalVolume *Construct() override {
        G4Material *water = material("G4_WATER", {{"RINDEX", {1.33, 1.34, 1.36}},
                                                  {"ABSLENGTH", {3 * m, 9 * m, 5 * m}},
                                                  {"RAYLEIGH", {30 * m, 6 * m, 2 * m}}});
        G4VPhysicalVolume *world =
            place(box("world", {1 * m, 1 * m, 1 * m}, material("G4_AIR")), nullptr);
        tank_ = box("tank", {500, 500, 500}, water);
        auto *paint = new G4OpticalSurface("paint", unified, groundfrontpainted);
        paint->SetMaterialPropertiesTable(table_of({{"REFLECTIVITY", {0.8, 0.7, 0.5}}}));
        new G4LogicalBorderSurface("paint", place(tank_, world->GetLogicalVolume()), world, paint);
        add_radiators();
        add_sensors(water);
        return world;
    }

    void ConstructSDandField() override {
        attach("cathode", PhotonCounter::surface);
        attach("glass", PhotonCounter::volume);
    }

  protected:
    // Detectors outlive a geometry that is built again.
    void attach(const G4String &volume, PhotonCounter::Kind kind) {
        G4SDManager &all = *G4SDManager::GetSDMpointer();
        if (!all.FindSensitiveDetector(volume, false))
            all.AddNewDetector(new PhotonCounter(volume, kind, table_));
        // On a worker, a volume that was built again has a stray pointer, which must not be read.
        for (G4LogicalVolume *logical : *G4LogicalVolumeStore::GetInstance())
            if (logical->GetName() == volume)
                logical->SetSensitiveDetector(all.FindSensitiveDetector(volume));
    }

    HitTable &table_;
    G4LogicalVolume *tank_ = nullptr;
    G4OpticalSurface *cathode_ = nullptr;

  private:
    void add_radiators() {
        G4Material *plastic =
            material("G4_POLYSTYRENE", {{"RINDEX", {1.57, 1.59, 1.62}},
                                        {"ABSLENGTH", {1 * m, 0.5 * m, 0.2 * m}},
                                        {"SCINTILLATIONYIELD", {1000 / MeV}},
                                        {"RESOLUTIONSCALE", {1}},
                                        {"SCINTILLATIONCOMPONENT1", {0, 1, 3}},
                                        {"SCINTILLATIONYIELD1", {0.7}},
                                        {"SCINTILLATIONTIMECONSTANT1", {2 * ns}},
                                        {"SCINTILLATIONCOMPONENT2", {2, 1, 0}},
                                        {"SCINTILLATIONYIELD2", {0.3}},
                                        {"SCINTILLATIONTIMECONSTANT2", {15 * ns}}});
        plastic->GetIonisation()->SetBirksConstant(0.126 * mm / MeV);
        place(new G4LogicalVolume(new G4Orb("ball", 60), plastic, "ball"), tank_);
        G4Material *shifter = material("G4_PLEXIGLASS", {{"RINDEX", {1.49, 1.49, 1.49}},
                                                         {"ABSLENGTH", {1 * m, 1 * m, 1 * m}},
                                                         {"WLSABSLENGTH", {5 * m, 20, 1}},
                                                         {"WLSCOMPONENT", {1, 0.1, 0}},
                                                         {"WLSTIMECONSTANT", {8 * ns}}});
        place(box("plate", {300, 10, 300}, shifter), tank_, {0, -300, 0});
    }

    void add_sensors(G4Material *water) {
        G4LogicalVolume *wall = box("wall", {400, 400, 10}, water),
                        *column = box("column", {100, 400, 10}, water);
        G4LogicalVolume *cell = box("cell", {100, 100, 10}, water);
        G4LogicalVolume *cathode = box("cathode", {80, 70, 5}, material("G4_Al"));
        place(wall, tank_, {0, 0, 480});
        new G4PVReplica("column", column, wall, kXAxis, 4, 200);
        new G4PVReplica("cell", cell, column, kYAxis, 4, 200);
        place(cathode, cell);
        cathode_ = new G4OpticalSurface("cathode", glisur, polished, dielectric_metal);
        cathode_->SetMaterialPropertiesTable(
            table_of({{"REFLECTIVITY", {0.2, 0.2, 0.2}}, {"EFFICIENCY", {0.2, 0.5, 0.4}}}));
        new G4LogicalSkinSurface("cathode", cathode, cathode_);

        G4LogicalVolume *row = box("row", {10, 400, 110}, water);
        place(row, tank_, {480, 0, 0});
        G4Material *glass = material("G4_Pyrex_Glass", {{"RINDEX", {1.47, 1.48, 1.5}}});
        new G4PVParameterised("glass", box("glass", {5, 30, 100}, glass), row, kYAxis, 4,
                              new GrowingRow);
    }
};
