#include "processes.hh"

#include "messages.hh"

#include <G4CoupledTransportation.hh>
#include <G4LogicalVolumeStore.hh>
#include <G4OpticalParameters.hh>
#include <G4ParallelWorldProcess.hh>
#include <G4ProcessManager.hh>
#include <G4StepLimiter.hh>
#include <G4UserLimits.hh>
#include <G4UserSpecialCuts.hh>
#include <G4VSensitiveDetector.hh>
#include <G4WLSTimeGeneratorProfileDelta.hh>

#include <utility>

namespace navray::detail {

namespace {

// A process in the bulk, which leaves a photon alone whose fate is known.
template <class Process> class Bulk : public Process {
  public:
    explicit Bulk(const BoundaryWatcher &watcher) : watcher_(watcher) {}

    G4double GetMeanFreePath(const G4Track &track, G4double step,
                             G4ForceCondition *force) override {
        if (watcher_.fate == Fate::unknown) return Process::GetMeanFreePath(track, step, force);
        const bool acts =
            watcher_.fate == Fate::absorbed && std::is_same_v<Process, G4OpAbsorption>;
        return acts ? 1e-12 * CLHEP::mm : DBL_MAX;
    }

  private:
    const BoundaryWatcher &watcher_;
};

template <class Process> struct Shifting : Bulk<Process> {
    using Bulk<Process>::Bulk;
    bool has_fixed_delay() const {
        return dynamic_cast<G4WLSTimeGeneratorProfileDelta *>(this->WLSTimeGeneratorProfile);
    }
};

class Boundary : public G4OpBoundaryProcess {
  public:
    explicit Boundary(BoundaryWatcher &watcher) : watcher_(watcher) {}

    G4OpBoundaryProcessStatus GetStatus() const override {
        return watcher_.status.value_or(G4OpBoundaryProcess::GetStatus());
    }

    // The base's cannot be linked to, so this class shows detections to the detectors itself.
    void SetInvokeSD(G4bool invokes) override { invokes_ = invokes; }

    G4VParticleChange *PostStepDoIt(const G4Track &track, const G4Step &step) override {
        // With the offload off there may be parallel worlds, whose step then counts.
        const G4Step *across_worlds = G4ParallelWorldProcess::GetHyperStep();
        const G4Step &seen = across_worlds ? *across_worlds : step;
        G4StepPoint &end = *seen.GetPostStepPoint();
        const bool was_told = std::exchange(watcher_.fate, Fate::unknown) == Fate::detected &&
                              end.GetStepStatus() == fGeomBoundary;
        watcher_.status = was_told ? std::optional(Detection) : std::nullopt;
        watcher_.before_boundary(seen);

        G4VSensitiveDetector *detector = end.GetSensitiveDetector();
        end.SetSensitiveDetector(nullptr);
        G4VParticleChange *change =
            was_told ? detect(track, step) : G4OpBoundaryProcess::PostStepDoIt(track, step);
        end.SetSensitiveDetector(detector);

        const bool is_detected = GetStatus() == Detection;
        if (is_detected && invokes_ && detector && !watcher_.hides_detections) {
            G4Step shown = seen;
            shown.AddTotalEnergyDeposit(track.GetKineticEnergy());
            detector->Hit(&shown);
        }
        watcher_.after_boundary(seen, is_detected, change->GetTrackStatus() == fStopAndKill);
        return change;
    }

  private:
    G4VParticleChange *detect(const G4Track &track, const G4Step &step) {
        aParticleChange.Initialize(track);
        aParticleChange.ProposeLocalEnergyDeposit(track.GetKineticEnergy());
        aParticleChange.ProposeTrackStatus(fStopAndKill);
        return G4VDiscreteProcess::PostStepDoIt(track, step);
    }

    BoundaryWatcher &watcher_;
    bool invokes_ = G4OpticalParameters::Instance()->GetBoundaryInvokeSD();
};

G4ProcessManager &photon_manager() { return *G4OpticalPhoton::Definition()->GetProcessManager(); }

template <class Process> Process *add_if_wanted(const char *name, BoundaryWatcher &watcher) {
    if (!G4OpticalParameters::Instance()->GetProcessActivation(name)) return nullptr;
    auto *process = new Process(watcher);
    photon_manager().AddDiscreteProcess(process);
    return process;
}

// A limit on a step's length changes nothing for light, and neither does one on its range.
void check_user_limits(const G4VProcess &cuts) {
    const G4Track photon(new G4DynamicParticle(G4OpticalPhoton::Definition(), {0, 0, 1}, CLHEP::eV),
                         0, {});
    for (const G4LogicalVolume *volume : *G4LogicalVolumeStore::GetInstance()) {
        G4UserLimits *limits = volume->GetUserLimits();
        if (limits &&
            (limits->GetUserMaxTime(photon) < DBL_MAX || limits->GetUserMinEkine(photon) > 0 ||
             limits->GetUserMaxTrackLength(photon) < DBL_MAX))
            stop("The volume " + in_quotes(volume->GetName()) + " has user limits, which " +
                 in_quotes(cuts.GetProcessName()) +
                 " applies to optical photons and navray cannot.");
    }
}

} // namespace

bool is_active(const G4VProcess *process) {
    auto *changeable = const_cast<G4VProcess *>(process);
    const G4ProcessVector &all = *photon_manager().GetProcessList();
    return process && all.contains(changeable) && photon_manager().GetProcessActivation(changeable);
}

PhotonProcesses::PhotonProcesses(BoundaryWatcher &watcher) {
    absorption = add_if_wanted<Bulk<G4OpAbsorption>>("OpAbsorption", watcher);
    rayleigh = add_if_wanted<Bulk<G4OpRayleigh>>("OpRayleigh", watcher);
    mie = add_if_wanted<Bulk<G4OpMieHG>>("OpMieHG", watcher);
    boundary = add_if_wanted<Boundary>("OpBoundary", watcher);
    wls = add_if_wanted<Shifting<G4OpWLS>>("OpWLS", watcher);
    wls2 = add_if_wanted<Shifting<G4OpWLS2>>("OpWLS2", watcher);
}

void PhotonProcesses::check() const {
    if (!is_active(boundary))
        stop("The process \"OpBoundary\" is off, and navray cannot do without.");
    const G4ProcessVector &all = *photon_manager().GetProcessList();
    for (size_t index = 0; index < all.size(); ++index) {
        const G4VProcess &process = *all[int(index)];
        const std::type_info &type = typeid(process);
        bool is_known = type == typeid(G4Transportation) ||
                        type == typeid(G4CoupledTransportation) || type == typeid(G4StepLimiter);
        for (const G4VProcess *own : {absorption, mie, boundary, scintillation, wls, wls2})
            is_known |= own == &process;
        if (is_known || &process == rayleigh || !is_active(&process)) continue;
        if (type == typeid(G4UserSpecialCuts)) check_user_limits(process);
        else
            stop("Optical photons have the process " + in_quotes(process.GetProcessName()) + " (" +
                 class_name(process) + "), which navray cannot run.");
    }
}

std::vector<Shifter> PhotonProcesses::shifters() const {
    std::vector<Shifter> active;
    if (is_active(wls))
        active.push_back({wls, "", kWLSABSLENGTH, kWLSCOMPONENT, kWLSMEANNUMBERPHOTONS,
                          static_cast<Shifting<G4OpWLS> *>(wls)->has_fixed_delay()});
    if (is_active(wls2))
        active.push_back({wls2, "2", kWLSABSLENGTH2, kWLSCOMPONENT2, kWLSMEANNUMBERPHOTONS2,
                          static_cast<Shifting<G4OpWLS2> *>(wls2)->has_fixed_delay()});
    return active;
}

// Geant4's table points into the materials' properties, and dangles once those have been replaced.
void PhotonProcesses::renew_rayleigh_lengths() {
    if (rayleigh) rayleigh->BuildPhysicsTable(*G4OpticalPhoton::Definition());
}

const G4PhysicsVector *PhotonProcesses::rayleigh_lengths(const G4Material &material) const {
    const G4PhysicsTable *table = is_active(rayleigh) ? rayleigh->GetPhysicsTable() : nullptr;
    return table && material.GetIndex() < table->size() ? (*table)[material.GetIndex()] : nullptr;
}

} // namespace navray::detail
