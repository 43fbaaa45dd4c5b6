// The example's tank with what real applications add. Usage: variants MACRO HITS.csv [VARIANT...]
#include "actions.hh"
#include "zoo.hh"

#include <G4EmStandardPhysics.hh>
#include <G4GenericMessenger.hh>
#include <G4OpBoundaryProcess.hh>
#include <G4ProcessManager.hh>
#include <G4RunManagerFactory.hh>
#include <G4ScoringManager.hh>
#include <G4StepLimiterPhysics.hh>
#include <G4UImanager.hh>
#include <G4UserLimits.hh>
#include <G4UserStackingAction.hh>
#include <G4UserSteppingAction.hh>
#include <G4UserTrackingAction.hh>
#include <G4VModularPhysicsList.hh>
#include <navray/geant4.hh>

#include <set>

namespace {

std::set<std::string> variants;
HitTable table;

bool has(const char *variant) { return variants.count(variant) > 0; }
bool is_photon(const G4Track *track) {
    return track->GetDefinition() == G4OpticalPhoton::Definition();
}

void record(const G4StepPoint &point, const G4Track &track, const std::string &label) {
    const int event = G4EventManager::GetEventManager()->GetConstCurrentEvent()->GetEventID();
    table.add(event, {{point.GetTouchableHandle(), point.GetPosition(), point.GetGlobalTime(),
                       point.GetKineticEnergy(), track.GetParentID(), label}});
}

// In the scintillator, where it takes the deposits of optical photons, or all of their steps.
struct Calorimeter : G4VSensitiveDetector {
    using G4VSensitiveDetector::G4VSensitiveDetector;
    G4bool ProcessHits(G4Step *step, G4TouchableHistory *) override {
        if (!is_photon(step->GetTrack()) || (step->GetTotalEnergyDeposit() == 0 && !has("watcher")))
            return false;
        const G4VProcess *process = step->GetPostStepPoint()->GetProcessDefinedStep();
        record(*step->GetPostStepPoint(), *step->GetTrack(), process->GetProcessName());
        return true;
    }
};

struct Blob : G4Orb {
    using G4Orb::G4Orb;
    G4GeometryType GetEntityType() const override { return "Blob"; }
};

class VariedTank : public Tank {
  public:
    VariedTank() : Tank(table) {
        commands_.DeclareMethod("efficiency", &VariedTank::set_efficiency)
            .SetToBeBroadcasted(false);
        commands_.DeclareMethod("moveWall", &VariedTank::move_wall).SetToBeBroadcasted(false);
        commands_.DeclareMethod("cloud", &VariedTank::cloud).SetToBeBroadcasted(false);
    }

    G4VPhysicalVolume *Construct() override {
        G4VPhysicalVolume *world = Tank::Construct();
        if (has("zoo")) sensors_ = add_zoo(tank_, cathode_);
        if (has("blob"))
            place(new G4LogicalVolume(new Blob("amoeba", 9), material("G4_Al"), "blob"), tank_,
                  {0, 200, 0});
        if (has("limits")) tank_->SetUserLimits(new G4UserLimits(DBL_MAX, DBL_MAX, 20 * ns));
        if (has("dichroic")) add_coating()->G4SurfaceProperty::SetType(dielectric_dichroic);
        if (has("coated")) add_coating();
        if (has("veiled")) veil_glass();
        auto &shifter = *material("G4_PLEXIGLASS")->GetMaterialPropertiesTable();
        if (has("lossy")) shifter.AddConstProperty("WLSMEANNUMBERPHOTONS", 0.6);
        if (has("multiplying")) shifter.AddConstProperty("WLSMEANNUMBERPHOTONS", 1.3);
        if (has("spline"))
            material("G4_WATER")
                ->GetMaterialPropertiesTable()
                ->AddProperty("ABSLENGTH", {2 * eV, 2.5 * eV, 3 * eV, 3.9 * eV, 4 * eV},
                              {50, 900, 1500, 150, 50}, false, true);
        auto &plastic = *material("G4_POLYSTYRENE")->GetMaterialPropertiesTable();
        plastic.AddConstProperty("SCINTILLATIONRISETIME1", 3 * ns);
        plastic.AddConstProperty("SCINTILLATIONRISETIME2", 9 * ns);
        plastic.AddProperty("ELECTRONSCINTILLATIONYIELD", {0, 1 * MeV, 100 * MeV}, {0, 300, 60000});
        plastic.AddConstProperty("ELECTRONSCINTILLATIONYIELD1", 0.2);
        plastic.AddConstProperty("ELECTRONSCINTILLATIONYIELD2", 0.8);
        plastic.AddConstProperty("ELECTRONSCINTILLATIONTIMECONSTANT2", 40 * ns);
        if (has("bright")) {
            plastic.AddConstProperty("SCINTILLATIONYIELD", 150000 / MeV);
            plastic.AddProperty("ABSLENGTH", {2 * eV, 4 * eV}, {60, 60});
            material("G4_POLYSTYRENE")->GetIonisation()->SetBirksConstant(1e-30);
        }
        // Behind a coating, and wherever optical photons scintillate, Geant4 keeps the speed that
        // light had before it was refracted.
        if (has("coated") || has("bright"))
            for (const char *name :
                 {"G4_WATER", "G4_POLYSTYRENE", "G4_PLEXIGLASS", "G4_Pyrex_Glass"})
                material(name)->GetMaterialPropertiesTable()->AddProperty(
                    "GROUPVEL", {2 * eV, 4 * eV}, {200, 200});
        if (has("speeds")) {
            material("G4_WATER")
                ->GetMaterialPropertiesTable()
                ->AddProperty("GROUPVEL", {2 * eV, 4 * eV}, {200, 200});
            plastic.AddProperty("GROUPVEL", {2 * eV, 4 * eV}, {100, 100});
        }
        return world;
    }

    void ConstructSDandField() override {
        if (!has("blind")) Tank::ConstructSDandField();
        G4SDManager &all = *G4SDManager::GetSDMpointer();
        for (G4LogicalVolume *sensor : sensors_)
            sensor->SetSensitiveDetector(all.FindSensitiveDetector("cathode"));
        if (!has("calorimeter")) return;
        auto *calorimeter = new Calorimeter("calorimeter");
        all.AddNewDetector(calorimeter);
        SetSensitiveDetector(has("inWater") ? "tank" : "ball", calorimeter);
    }

  private:
    G4OpticalSurface *add_coating() {
        auto *film = new G4OpticalSurface("film", unified, polished, coated);
        film->SetMaterialPropertiesTable(
            table_of({{"COATEDRINDEX", {3, 3, 3}}, {"COATEDTHICKNESS", {35 * nm}}}));
        new G4LogicalSkinSurface("film", tank_->GetDaughter(0)->GetLogicalVolume(), film);
        return film;
    }
    void veil_glass() {
        auto *veil = new G4OpticalSurface("veil", unified, polished, dielectric_dielectric);
        veil->SetMaterialPropertiesTable(table_of({{"REFLECTIVITY", {0.5, 0.5, 0.5}}}));
        G4VPhysicalVolume *row = tank_->GetDaughter(3);
        new G4LogicalBorderSurface("veil", row, row->GetLogicalVolume()->GetDaughter(0), veil);
    }
    // This deletes the water's old properties.
    void cloud(double length) {
        material("G4_WATER")
            ->SetMaterialPropertiesTable(table_of({{"RINDEX", {1.33, 1.34, 1.36}},
                                                   {"ABSLENGTH", {1 * m, 1 * m, 1 * m}},
                                                   {"RAYLEIGH", {length, length, length}}}));
    }
    void set_efficiency(double share) {
        cathode_->GetMaterialPropertiesTable()->AddProperty("EFFICIENCY", {2 * eV, 4 * eV},
                                                            {share, share});
    }
    void move_wall(double z) {
        tank_->GetDaughter(2)->SetTranslation({0, 0, z});
        G4RunManager::GetRunManager()->GeometryHasBeenModified();
    }

    G4GenericMessenger commands_{this, "/test/"};
    std::vector<G4LogicalVolume *> sensors_;
};

struct Birth : G4VUserTrackInformation {
    G4ThreeVector position;
};

struct Labeller : G4UserTrackingAction {
    void PreUserTrackingAction(const G4Track *track) override {
        auto *birth = new Birth;
        birth->position = track->GetPosition();
        track->SetUserInformation(birth);
    }
};

// Scores by the boundary's status and the tracking action's label, as Geant4's example LXe does.
struct Scorer : G4UserSteppingAction {
    void UserSteppingAction(const G4Step *step) override {
        const G4Track &track = *step->GetTrack();
        const bool is_at_boundary = step->GetPostStepPoint()->GetStepStatus() == fGeomBoundary;
        if (!is_photon(&track) || !(is_at_boundary || has("careless"))) return;
        const G4VProcess *process =
            track.GetDefinition()->GetProcessManager()->GetProcess("OpBoundary");
        if (static_cast<const G4OpBoundaryProcess *>(process)->GetStatus() != Detection) return;
        if (!is_at_boundary) return record(*step->GetPostStepPoint(), track, "stale");
        const G4ThreeVector born = static_cast<Birth *>(track.GetUserInformation())->position;
        const bool is_sound =
            born == track.GetVertexPosition() && ids.insert({track.GetTrackID(), event()}).second;
        const bool is_shifted = track.GetCreatorProcess()->GetProcessName() == "OpWLS";
        record(*step->GetPostStepPoint(), track,
               !is_sound      ? "faulty"
               : is_shifted   ? "shifted"
               : born.z() > 5 ? "high"
                              : "low");
    }
    static int event() {
        return G4EventManager::GetEventManager()->GetConstCurrentEvent()->GetEventID();
    }
    std::set<std::pair<int, int>> ids;
};

struct TimeCut : G4UserSteppingAction {
    void UserSteppingAction(const G4Step *step) override {
        if (step->GetTrack()->GetGlobalTime() > 5 * ns)
            step->GetTrack()->SetTrackStatus(fStopAndKill);
    }
};

// Applies an efficiency at birth, as many applications do to save time.
struct Prescaler : G4UserStackingAction {
    G4ClassificationOfNewTrack ClassifyNewTrack(const G4Track *track) override {
        if (!is_photon(track) || track->GetParentID() == 0) return fUrgent;
        const bool is_spared =
            track->GetCreatorProcess()->GetProcessName() == "OpWLS" && !has("shiftedToo");
        return is_spared || G4UniformRand() < 0.5 ? fWaiting : fKill;
    }
};

struct VariedActions : Actions {
    VariedActions() : Actions(::table) {}
    void Build() const override {
        Actions::Build();
        if (has("scorer")) SetUserAction(new Labeller), SetUserAction(new Scorer);
        if (has("timeCut")) SetUserAction(new TimeCut);
        if (has("prescaler")) SetUserAction(new Prescaler);
    }
};

struct Fog : G4VDiscreteProcess {
    Fog() : G4VDiscreteProcess("pea soup") {}
    G4double GetMeanFreePath(const G4Track &, G4double, G4ForceCondition *) override {
        return DBL_MAX;
    }
};

struct Physics : G4VModularPhysicsList {
    Physics() {
        RegisterPhysics(new G4EmStandardPhysics(0));
        RegisterPhysics(has("geant4") ? new G4OpticalPhysics : new navray::OpticalPhysics);
        auto *limits = new G4StepLimiterPhysics;
        limits->SetApplyToAll(true);
        RegisterPhysics(limits);
    }
    void ConstructProcess() override {
        G4VModularPhysicsList::ConstructProcess();
        if (has("fog"))
            G4OpticalPhoton::Definition()->GetProcessManager()->AddDiscreteProcess(new Fog);
    }
};

} // namespace

int main(int count, char **words) {
    variants = {words + 3, words + count};
    table.write_to(words[2]);
    const std::unique_ptr<G4RunManager> manager(G4RunManagerFactory::CreateRunManager());
    if (has("mesh")) G4ScoringManager::GetScoringManager();
    manager->SetUserInitialization(new VariedTank);
    manager->SetUserInitialization(new Physics);
    manager->SetUserInitialization(new VariedActions);
    G4OpticalParameters::Instance()->SetBoundaryInvokeSD(true);
    G4UImanager::GetUIpointer()->ApplyCommand(std::string("/control/execute ") + words[1]);
    return G4UImanager::GetUIpointer()->GetLastReturnCode() != 0;
}
