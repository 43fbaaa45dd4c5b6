#include <navray/geant4.hh>

#include "emission.hh"
#include "offload.hh"

#include <G4GeneralCerenkov.hh>
#include <G4ProcessManager.hh>
#include <G4StateManager.hh>
#include <G4VStateDependent.hh>

namespace navray {

namespace {

// Tells the thread's offload of runs and events, and leaves the user actions to the application.
// Geant4's state manager owns it.
struct StateWatcher : G4VStateDependent {
    G4bool Notify(G4ApplicationState next) override {
        detail::Offload *offload = detail::Offload::current();
        if (!offload) return true;
        const G4ApplicationState now = G4StateManager::GetStateManager()->GetCurrentState();
        if (next == G4State_EventProc) offload->begin_event();
        if (next == G4State_GeomClosed && now == G4State_EventProc) offload->end_event();
        if (next == G4State_Idle) offload->end_run();
        return true;
    }
};

} // namespace

OpticalPhysics::OpticalPhysics(G4int verbose, const G4String &name)
    : G4OpticalPhysics(verbose, name), session_(std::make_shared<detail::Session>()) {}

void OpticalPhysics::SetHitCallback(HitCallback callback) {
    session_->settings.callback = std::move(callback);
}

void OpticalPhysics::ConstructParticle() { G4OpticalPhysics::ConstructParticle(); }

// On each thread.
void OpticalPhysics::ConstructProcess() {
    if (const G4VTrackingManager *other = G4OpticalPhoton::Definition()->GetTrackingManager())
        detail::stop("Optical photons have a tracking manager already: " +
                     detail::class_name(*other));
    // The physics list owns a tracking manager, and Geant4's table of processes owns those.
    auto *offload = new detail::Offload(session_);
    new StateWatcher;

    const G4OpticalParameters &parameters = *G4OpticalParameters::Instance();
    G4VProcess *cerenkov = nullptr, *scintillation = nullptr;
    if (parameters.CerenkovGeneral()) cerenkov = new G4GeneralCerenkov;
    else if (parameters.GetProcessActivation("Cerenkov")) cerenkov = detail::new_cerenkov(*offload);
    if (parameters.GetProcessActivation("Scintillation"))
        scintillation = detail::new_scintillation(*offload);
    offload->processes().scintillation = scintillation;

    auto &particles = *GetParticleIterator();
    for (particles.reset(); particles();) {
        const G4ParticleDefinition &particle = *particles.value();
        if (particle.IsShortLived()) continue;
        G4ProcessManager &manager = *particle.GetProcessManager();
        if (cerenkov && cerenkov->IsApplicable(particle)) manager.AddDiscreteProcess(cerenkov);
        if (scintillation && scintillation->IsApplicable(particle)) {
            manager.AddProcess(scintillation);
            // It needs the whole deposit of the step.
            manager.SetProcessOrderingToLast(scintillation, idxAtRest);
            manager.SetProcessOrderingToLast(scintillation, idxPostStep);
        }
    }
    if (verboseLevel > 1) PrintStatistics();
}

} // namespace navray
