// Shoots charged particles into a GDML detector. Their light is tracked by Geant4, by navray, or by
// both from the same steps. Each has one thread.
#include "offload.hh"

#include <G4EmStandardPhysics.hh>
#include <G4Event.hh>
#include <G4EventManager.hh>
#include <G4GDMLParser.hh>
#include <G4OpBoundaryProcess.hh>
#include <G4OpticalParameters.hh>
#include <G4OpticalPhysics.hh>
#include <G4ParticleGun.hh>
#include <G4ParticleTable.hh>
#include <G4ProcessManager.hh>
#include <G4RunManager.hh>
#include <G4UserEventAction.hh>
#include <G4UserSteppingAction.hh>
#include <G4VModularPhysicsList.hh>
#include <G4VUserDetectorConstruction.hh>
#include <G4VUserPrimaryGeneratorAction.hh>

#include <optional>
#include <sstream>

namespace {

const char *const usage = "usage: navray_geant4 geant4|navray|both FILE.gdml EVENTS PARTICLE MEV "
                          "X,Y,Z DX,DY,DZ [DEVICE]";

struct Detector : G4VUserDetectorConstruction {
    explicit Detector(const char *path) { parser.Read(path, false); }
    G4VPhysicalVolume *Construct() override { return parser.GetWorldVolume(); }
    G4GDMLParser parser;
};

struct Physics : G4VModularPhysicsList {
    explicit Physics(bool makes_photons) {
        SetVerboseLevel(0);
        RegisterPhysics(new G4EmStandardPhysics(0));
        RegisterPhysics(new G4OpticalPhysics(0));
        auto &optical = *G4OpticalParameters::Instance();
        optical.SetCerenkovStackPhotons(makes_photons);
        optical.SetScintStackPhotons(makes_photons);
        // navray's shifters have exponential delays; Geant4's default is a fixed one.
        optical.SetWLSTimeProfile("exponential");
        optical.SetWLS2TimeProfile("exponential");
    }
    void ConstructProcess() override {
        G4VModularPhysicsList::ConstructProcess();
        // Geant4 11.4 lets an absorbed optical photon scintillate.
        G4ProcessManager &photon = *G4OpticalPhoton::Definition()->GetProcessManager();
        if (G4VProcess *process = photon.GetProcess("Scintillation")) photon.RemoveProcess(process);
    }
};

struct Gun : G4VUserPrimaryGeneratorAction {
    void GeneratePrimaries(G4Event *event) override {
        // Before the first event, BeamOn builds tables and optimises the geometry, which is not timed.
        if (!start) start = cpu_seconds();
        gun.GeneratePrimaryVertex(event);
    }
    G4ParticleGun gun;
    std::optional<double> start;
};

struct Steps : G4UserSteppingAction {
    Steps(Tally &tally, Offload *offload) : tally(tally), offload(offload) {}

    void UserSteppingAction(const G4Step *step) override {
        if (step->GetTrack()->GetDefinition() == photon) return count_hit(*step);
        for (const G4Track *secondary : *step->GetSecondaryInCurrentStep())
            tally.add_photons(secondary->GetDefinition() == photon);
        if (offload) offload->add(*step);
    }

    void count_hit(const G4Step &step) {
        if (!boundary) boundary = process_of<G4OpBoundaryProcess>(step, "OpBoundary");
        const G4StepPoint &end = *step.GetPostStepPoint();
        if (end.GetStepStatus() != fGeomBoundary || boundary->GetStatus() != Detection) return;
        const int event = G4EventManager::GetEventManager()->GetConstCurrentEvent()->GetEventID();
        const double energy = step.GetPreStepPoint()->GetKineticEnergy();
        tally.add_hit(event, end.GetGlobalTime(), h_Planck * c_light / energy / nm);
    }

    Tally &tally;
    Offload *offload;
    const G4ParticleDefinition *photon = G4OpticalPhoton::Definition();
    const G4OpBoundaryProcess *boundary = nullptr;
};

struct Events : G4UserEventAction {
    explicit Events(Offload &offload) : offload(offload) {}
    void EndOfEventAction(const G4Event *event) override { offload.end_event(event->GetEventID()); }
    Offload &offload;
};

template <class Number> Number positive(const char *text) {
    std::istringstream words(text);
    Number number;
    if (!(words >> number) || !words.eof() || number <= 0)
        throw std::runtime_error(std::string("expected a positive number, found ") + text);
    return number;
}

G4ThreeVector vector(const char *text) {
    double x, y, z;
    char more;
    if (std::sscanf(text, "%lf,%lf,%lf%c", &x, &y, &z, &more) != 3)
        throw std::runtime_error(std::string("expected X,Y,Z, found ") + text);
    return {x, y, z};
}

void run(int count, char **words) {
    if (count != 8 && count != 9) throw std::runtime_error(usage);
    const std::string mode = words[1];
    if (mode != "geant4" && mode != "navray" && mode != "both") throw std::runtime_error(usage);
    const int events = positive<int>(words[3]);

    Tally tally(events);
    std::optional<Offload> offload;
    if (mode != "geant4") offload.emplace(words[2], count == 9 ? words[8] : "cpu", events);

    G4RunManager manager;
    manager.SetUserInitialization(new Detector(words[2]));
    manager.SetUserInitialization(new Physics(mode != "navray"));
    auto *source = new Gun;
    manager.SetUserAction(source);
    manager.SetUserAction(new Steps(tally, offload ? &*offload : nullptr));
    if (offload) manager.SetUserAction(new Events(*offload));

    auto *particle = G4ParticleTable::GetParticleTable()->FindParticle(words[4]);
    if (!particle) throw std::runtime_error(std::string("there is no particle ") + words[4]);
    source->gun.SetParticleDefinition(particle);
    source->gun.SetParticleEnergy(positive<double>(words[5]) * MeV);
    source->gun.SetParticlePosition(vector(words[6]) * mm);
    source->gun.SetParticleMomentumDirection(vector(words[7]).unit());

    manager.Initialize();
    manager.BeamOn(events);
    if (offload) offload->flush();
    const double seconds = cpu_seconds() - *source->start;

    if (mode != "navray") tally.print("Geant4", seconds - (offload ? offload->seconds() : 0));
    if (offload) offload->tally().print("navray", offload->seconds());
    std::printf("all events: %.3f CPU seconds\n", seconds);
}

} // namespace

int main(int count, char **words) {
    try {
        run(count, words);
    } catch (const std::exception &error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
}
