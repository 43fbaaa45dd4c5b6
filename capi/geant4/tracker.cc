#include "tracker.hh"

#include "optics.hh"

#include <G4Event.hh>
#include <G4EventManager.hh>
#include <G4PhysicalConstants.hh>
#include <G4UserStackingAction.hh>
#include <G4UserTrackingAction.hh>
#include <G4VSensitiveDetector.hh>

namespace navray::detail {

namespace {

G4EventManager &events() { return *G4EventManager::GetEventManager(); }

// Stands in for the application's tracking action, and after it moves the photon to its last step.
class Mover : public G4UserTrackingAction {
  public:
    Mover(G4Track &photon, LastStep &step, const PhotonState &state)
        : photon_(photon), step_(step), state_(state) {
        tracking_.SetUserAction(this);
    }
    ~Mover() override { tracking_.SetUserAction(user_); }

    void PreUserTrackingAction(const G4Track *track) override {
        if (user_) user_->PreUserTrackingAction(track);
        if (photon_.GetTrackStatus() != fAlive) return;
        const G4TouchableHandle origin = photon_.GetTouchableHandle();
        const G4MaterialPropertyVector *speeds = property(step_.material, kGROUPVEL);
        const double speed = speeds ? speeds->Value(state_.energy) : c_light;
        const double time = state_.time - step_.length / speed;
        const double flight = std::max(time - photon_.GetGlobalTime(), 0.0);
        photon_.SetGlobalTime(time);
        photon_.SetLocalTime(flight);
        photon_.AddTrackLength(flight * speed);
        photon_.SetPosition(step_.start);
        photon_.SetMomentumDirection(state_.direction);
        photon_.SetPolarization(state_.polarisation);
        photon_.SetKineticEnergy(state_.energy);
        photon_.SetTouchableHandle(step_.near.release());
        // A track that has taken a step keeps its vertex.
        photon_.IncrementCurrentStepNumber();
        tracking_.GetSteppingManager()->SetInitialStep(&photon_);
        photon_.SetOriginTouchableHandle(origin);
    }

    void PostUserTrackingAction(const G4Track *track) override {
        if (user_) user_->PostUserTrackingAction(track);
    }

  private:
    G4TrackingManager &tracking_ = *events().GetTrackingManager();
    G4UserTrackingAction *user_ = tracking_.GetUserTrackingAction();
    G4Track &photon_;
    LastStep &step_;
    const PhotonState &state_;
};

// Stacks a photon of no energy that the application does not see, and gives its id.
int stack_blank(G4ClassificationOfNewTrack where) {
    struct Reader : G4UserStackingAction {
        G4ClassificationOfNewTrack ClassifyNewTrack(const G4Track *track) override {
            id = track->GetTrackID();
            return classification;
        }
        G4ClassificationOfNewTrack classification = fKill;
        int id = 0;
    } reader;
    reader.classification = where;
    G4TrackVector tracks{
        new G4Track(new G4DynamicParticle(G4OpticalPhoton::Definition(), {0, 0, 1}, 0), 0, {})};
    events().GetStackManager()->SetUserStackingAction(&reader);
    events().StackTracks(&tracks);
    events().GetStackManager()->SetUserStackingAction(events().GetUserStackingAction());
    return reader.id;
}

size_t count_hits() {
    G4HCofThisEvent *all = events().GetConstCurrentEvent()->GetHCofThisEvent();
    size_t count = 0;
    for (int index = 0; all && index < int(all->GetCapacity()); ++index)
        if (const G4VHitsCollection *collection = all->GetHC(index)) count += collection->GetSize();
    return count;
}

} // namespace

// Passes one step on to a detector, and sees whether that answers though there is no deposit.
class Tracker::Spy : public G4VSensitiveDetector {
  public:
    explicit Spy(Outcome &outcome) : G4VSensitiveDetector("navraySpy"), outcome_(outcome) {}

    void stand_in(G4StepPoint &start) {
        detector_ = start.GetSensitiveDetector();
        if (detector_) start.SetSensitiveDetector(this);
    }

    G4bool ProcessHits(G4Step *step, G4TouchableHistory *) override {
        step->GetPreStepPoint()->SetSensitiveDetector(detector_);
        const G4TrackStatus status = step->GetTrack()->GetTrackStatus();
        const size_t before = count_hits();
        const bool answers = detector_->Hit(step) || count_hits() != before ||
                             step->GetTrack()->GetTrackStatus() != status;
        if (answers && step->GetTotalEnergyDeposit() == 0)
            outcome_.watching_detector = detector_->GetName();
        return answers;
    }

  private:
    Outcome &outcome_;
    G4VSensitiveDetector *detector_ = nullptr;
};

Tracker::Tracker() : spy_(std::make_unique<Spy>(outcome_)) {}
Tracker::~Tracker() = default;

Outcome Tracker::track(Track photon, bool is_sample) {
    outcome_ = {}, is_sample_ = is_sample, was_killed_at_boundary_ = false;
    const double weight = photon->GetWeight();
    G4TrackingManager &tracking = *events().GetTrackingManager();
    tracking.ProcessOneTrack(photon.get());
    fate = Fate::unknown;
    if (G4VTrajectory *trajectory = tracking.GimmeTrajectory())
        trajectories_.emplace_back(trajectory);
    if (is_sample && !outcome_.hit_volume && photon->GetCurrentStepNumber() > 0) {
        if (!ended_by_physics(*photon->GetStep()))
            outcome_.interference = "stopped an optical photon";
        if (photon->GetWeight() != weight)
            outcome_.interference = "changed an optical photon's weight";
    }
    stack_remains(std::move(photon));
    return outcome_;
}

bool Tracker::ended_by_physics(const G4Step &step) const {
    const G4StepPoint &end = *step.GetPostStepPoint();
    const G4VProcess *last = end.GetProcessDefinedStep();
    return was_killed_at_boundary_ || !end.GetPhysicalVolume() || last == processes.absorption ||
           last == processes.wls || last == processes.wls2;
}

// As the event manager does after any other track.
void Tracker::stack_remains(Track photon) {
    G4TrackVector &secondaries = *events().GetTrackingManager()->GimmeSecondaries();
    G4StackManager &stack = *events().GetStackManager();
    const G4TrackStatus left = photon->GetTrackStatus();
    // The tracking manager deletes the secondaries that it is left with.
    if (left == fKillTrackAndSecondaries) return;
    if (left != fStopAndKill) stack.PushOneTrack(photon.release());
    const G4VProcess *creator = secondaries.empty() ? nullptr : secondaries[0]->GetCreatorProcess();
    const bool is_shifted = creator && (creator == processes.wls || creator == processes.wls2);
    const size_t expected = stack.GetNTotalTrack() + secondaries.size();
    events().StackTracks(&secondaries);
    if (is_sample_ && is_shifted && !outcome_.hit_volume &&
        size_t(stack.GetNTotalTrack()) < expected)
        outcome_.interference = "killed a wavelength-shifted photon";
}

void Tracker::resume(Track photon, LastStep step, const PhotonState &state) {
    const Mover mover(*photon, step, state);
    // A step that ends in the bulk, or another particle's, must not show an earlier Detection.
    fate = step.fate, status = NotAtBoundary;
    track(std::move(photon));
    status = NotAtBoundary;
}

// The event manager numbers only the tracks that it stacks, so it is given one to throw away.
int Tracker::new_track_id() { return stack_blank(fKill); }

// After a flush, the event goes on only if a track is urgent. Waiting ones would go to the next
// event.
void Tracker::wake_waiting_tracks() {
    const G4StackManager &stack = *events().GetStackManager();
    if (stack.GetNUrgentTrack() == 0 && stack.GetNTotalTrack() > stack.GetNPostponedTrack())
        blank_id = stack_blank(fUrgent);
}

// Not sooner, since the event manager replaces a container that it has not made itself.
void Tracker::store_trajectories() {
    G4Event &event = *events().GetNonconstCurrentEvent();
    for (auto &trajectory : trajectories_) {
        if (!event.GetTrajectoryContainer())
            event.SetTrajectoryContainer(new G4TrajectoryContainer);
        event.GetTrajectoryContainer()->insert(trajectory.release());
    }
    trajectories_.clear();
}

void Tracker::end_event() { trajectories_.clear(), hits.clear(), blank_id = 0; }

void Tracker::note_hit(const G4Step &step) {
    if (outcome_.hit_volume) return;
    const G4StepPoint &end = *step.GetPostStepPoint();
    outcome_.hit_volume = end.GetPhysicalVolume()->GetLogicalVolume();
    outcome_.hit_time = end.GetGlobalTime(), outcome_.hit_energy = end.GetKineticEnergy();
}

void Tracker::before_boundary(const G4Step &step) {
    if (!roles) return;
    const auto role_at = [&](const G4StepPoint *point) {
        const G4VPhysicalVolume *volume = point->GetPhysicalVolume();
        return volume ? roles->of(volume->GetLogicalVolume(), point->GetMaterial()) : Role::plain;
    };
    if (is_sample_ && role_at(step.GetPreStepPoint()) == Role::sampled)
        spy_->stand_in(*step.GetPreStepPoint());
    if (role_at(step.GetPostStepPoint()) == Role::handed) note_hit(step);
}

void Tracker::after_boundary(const G4Step &step, bool is_detected, bool is_killed) {
    was_killed_at_boundary_ = is_killed;
    if (!is_detected) return;
    note_hit(step);
    if (!hides_detections) return;
    const G4StepPoint &end = *step.GetPostStepPoint();
    hits.push_back({end.GetTouchableHandle(), end.GetPosition(), end.GetMomentumDirection(),
                    end.GetPolarization(), end.GetGlobalTime(), end.GetKineticEnergy(),
                    end.GetWeight(), step.GetTrack()->GetParentID()});
}

} // namespace navray::detail
