#include "offload.hh"

#include <G4ProcessManager.hh>
#include <G4RegionStore.hh>
#include <G4SDManager.hh>
#include <G4TransportationManager.hh>
#include <G4UserStackingAction.hh>
#include <G4UserSteppingAction.hh>
#include <G4UserTrackingAction.hh>
#include <Randomize.hh>

#include <algorithm>
#include <chrono>
#include <utility>

namespace navray::detail {

namespace {

// These bound the memory. They never depend on the device, or the hits would.
constexpr size_t most_waiting_tracks = 1 << 18;
constexpr uint64_t most_photons_with_ends = 1 << 20, most_photons = 1 << 23;

// Geant4 tracks one photon in this many, and at most that many of a batch. A detector that is being
// watched gets at least a few.
constexpr size_t sample_stride = 32, largest_sample = 32, smallest_watched_sample = 8;

thread_local Offload *this_threads = nullptr;

class Stopwatch {
  public:
    explicit Stopwatch(double &seconds) : seconds_(seconds) {}
    ~Stopwatch() { seconds_ += std::chrono::duration<double>(Clock::now() - start_).count(); }

  private:
    using Clock = std::chrono::steady_clock;
    double &seconds_;
    Clock::time_point start_ = Clock::now();
};

std::string names_of_actions(bool with_stacking) {
    G4EventManager &manager = *G4EventManager::GetEventManager();
    std::string names;
    const auto add = [&](const auto *action) {
        if (action) names += (names.empty() ? "" : ", ") + class_name(*action);
    };
    if (with_stacking) add(manager.GetUserStackingAction());
    add(manager.GetUserTrackingAction());
    add(manager.GetUserSteppingAction());
    for (const G4Region *region : *G4RegionStore::GetInstance())
        add(region->GetRegionalSteppingAction());
    return names;
}

// The one hook that Geant4 calls once for each event, between its last track and EndOfEventAction.
struct CallbackDetector : G4VSensitiveDetector {
    CallbackDetector() : G4VSensitiveDetector("navrayCallback") {}
    G4bool ProcessHits(G4Step *, G4TouchableHistory *) override { return false; }
    void EndOfEvent(G4HCofThisEvent *) override {
        if (this_threads) this_threads->call_back();
    }
};

template <class Call> void for_each_process(const G4ParticleDefinition &particle, Call call) {
    const G4ProcessVector &all = *particle.GetProcessManager()->GetProcessList();
    const bool is_master = particle.GetProcessManager() == particle.GetMasterProcessManager();
    for (size_t index = 0; index < all.size(); ++index) call(*all[int(index)], is_master);
}

} // namespace

Offload::Offload(std::shared_ptr<Session> session)
    : session_(std::move(session)), settings_(session_->settings) {
    this_threads = this;
    G4OpticalPhoton::Definition()->SetTrackingManager(this);
    // A list that has not called ConstructParticle may lack the particle that carries gensteps.
    G4ParticleDefinition *carrier =
        G4ParticleTable::GetParticleTable()->FindParticle("quasi_opticalphoton");
    has_carrier_ = carrier;
    if (carrier) carrier->SetTrackingManager(this);
}

Offload::~Offload() { this_threads = nullptr; }

Offload *Offload::current() { return this_threads; }

// Geant4 leaves the processes of a particle with a tracking manager to that.
void Offload::PreparePhysicsTable(const G4ParticleDefinition &particle) {
    for_each_process(particle, [&](G4VProcess &process, bool is_master) {
        is_master ? process.PreparePhysicsTable(particle)
                  : process.PrepareWorkerPhysicsTable(particle);
    });
}

void Offload::BuildPhysicsTable(const G4ParticleDefinition &particle) {
    for_each_process(particle, [&](G4VProcess &process, bool is_master) {
        is_master ? process.BuildPhysicsTable(particle) : process.BuildWorkerPhysicsTable(particle);
    });
}

// At the first event, since BeginOfRunAction may still change properties.
void Offload::begin_run() {
    tracker_.hides_detections = bool(settings_.callback);
    if (settings_.callback && !std::exchange(has_callback_detector_, true))
        G4SDManager::GetSDMpointer()->AddNewDetector(new CallbackDetector);
    if (settings_.mode == Mode::off) return;

    if (const G4VTrackingManager *manager = G4OpticalPhoton::Definition()->GetTrackingManager();
        manager != this)
        stop("Optical photons have been given to another tracking manager.");
    processes().check();
    processes().renew_rayleigh_lengths();
    auto *transport = G4TransportationManager::GetTransportationManager();
    G4VPhysicalVolume &world = *transport->GetNavigatorForTracking()->GetWorldVolume();
    scene_ = session_->scene(world, processes());
    tracker_.roles = &scene_->roles;
    locator_ = std::make_unique<Locator>(world, scene_->roles);
    shifters_ = processes().shifters(), absorbs_ = is_active(processes().absorption);
    actions_ = settings_.ignores_actions ? "" : names_of_actions(true);
    if (!actions_.empty() && is_on()) check_scoring();
    samples_ = !actions_.empty() || scene_->roles.has_sampled;
    if (!actions_.empty() && settings_.mode == Mode::on)
        session_->note(
            actions_ +
            ": these actions see all births and detections, but few reflections, absorptions, "
            "shifts or crossings, so any counts of those are too low. If they need no photons, "
            "/navray/ignoreActions true is faster");
}

// With no detector for the light, it is the actions that score it, and nothing says from which
// steps.
void Offload::check_scoring() const {
    const std::string scorers = names_of_actions(false);
    if (scorers.empty() || scene_->roles.has_photosensor || settings_.callback ||
        settings_.only_detections)
        return;
    stop("No sensitive detector takes the light, so it may be scored by " + scorers +
         ", which would miss the steps that navray takes. If only photons' births and the "
         "boundary's status Detection are scored, use /navray/onlyDetections true");
}

void Offload::end_run() {
    has_begun_run_ = false, tracker_.roles = nullptr;
    locator_.reset(), scene_.reset();
    if (G4Threading::IsMasterThread()) session_->end_run();
}

void Offload::begin_event() {
    if (!std::exchange(has_begun_run_, true)) begin_run();
}

void Offload::call_back() {
    if (settings_.callback) settings_.callback(current_event(), tracker_.hits);
}

void Offload::end_event() {
    photons_.clear(), carriers_.clear(), lineages_.clear(), sampled_.clear();
    tracker_.end_event();
    carried_ = 0, is_left_to_geant4_ = false;
    if (scene_) session_->add(std::exchange(tally_, {}));
}

bool Offload::takes(const G4Step &step) const {
    if (!is_on() || !scene_ || samples_ || !has_carrier_) return false;
    const G4StepPoint &start = *step.GetPreStepPoint();
    return !is_geant4s(
        scene_->roles.of(start.GetPhysicalVolume()->GetLogicalVolume(), start.GetMaterial()));
}

void Offload::HandOverOneTrack(G4Track *track) {
    if (tracker_.blank_id != 0 && track->GetTrackID() == tracker_.blank_id) delete track;
    else if (track->GetDefinition() != G4OpticalPhoton::Definition()) take_light(Track(track));
    else if (scene_) take_photon(Track(track));
    else tracker_.track(Track(track));
}

void Offload::FlushEvent() {
    send_gensteps();
    send_photons();
    tracker_.wake_waiting_tracks();
    tracker_.store_trajectories();
}

void Offload::take_light(Track carrier) {
    const auto *light = dynamic_cast<const StepLight *>(carrier->GetUserInformation());
    if (!light) {
        const G4VProcess *creator = carrier->GetCreatorProcess();
        stop("The light of " + in_quotes(creator ? creator->GetProcessName() : "a primary") +
             " is on a G4QuasiOpticalPhoton, in a form that navray does not read.");
    }
    for (const navray_genstep &genstep : light->gensteps) carried_ += genstep.photons;
    carriers_.push_back(std::move(carrier));
    if (carried_ >= most_photons || carriers_.size() >= most_waiting_tracks) send_gensteps();
}

void Offload::take_photon(Track photon) {
    const G4ThreeVector &direction = photon->GetMomentumDirection(),
                        &polarisation = photon->GetPolarization();
    const Locator::Place place = locator_->birthplace(photon->GetPosition(), direction);
    if (is_geant4s(place.role)) ++tally_.born_in[place.volume->GetName()];
    // navray would straighten a polarisation that is not across the direction, and Geant4 does not.
    const bool is_transverse =
        std::abs(polarisation.dot(direction)) + std::abs(polarisation.mag2() - 1) < 1e-3;
    tally_.ill_polarised += !is_transverse;
    const bool is_usual = is_transverse && photon->GetKineticEnergy() > 0 &&
                          photon->GetCurrentStepNumber() == 0 && photon->GetTrackStatus() == fAlive;
    // Where volumes overlap, Geant4 keeps a photon in that of its parent.
    const G4VPhysicalVolume *parents = photon->GetTouchableHandle() ? photon->GetVolume() : nullptr;
    const bool is_placed =
        place.volume && (!parents || parents->GetLogicalVolume() == place.volume);
    const bool suits_navray =
        is_placed && !is_geant4s(place.role) && is_usual && !is_left_to_geant4_;
    if (settings_.mode == Mode::compare) {
        compare(std::move(photon), suits_navray);
    } else if (is_shifted(*photon) && sampled_.count(photon->GetParentID()) > 0) {
        track_as_sample(std::move(photon));
    } else if (suits_navray) {
        photons_.push_back(std::move(photon));
    } else {
        ++tally_.tracked;
        tracker_.track(std::move(photon));
    }
    if (photons_.size() >= most_waiting_tracks) send_photons();
}

// navray gets a copy of each photon, and follows it through shifters. In Geant4 those make new
// tracks.
void Offload::compare(Track photon, bool suits_navray) {
    Lineage lineage{suits_navray, photon->GetGlobalTime()};
    if (is_shifted(*photon)) lineage = lineages_[photon->GetParentID()];
    else if (suits_navray) photons_.push_back(std::make_unique<G4Track>(*photon));
    const int id = photon->GetTrackID();
    const Stopwatch stopwatch(tally_.seconds[Tally::geant4]);
    const Outcome outcome = tracker_.track(std::move(photon));
    ++tally_.tracked;
    if (lineage.counts && outcome.hit_volume)
        tally_.add_hit(Tally::geant4, outcome.hit_volume->GetName(),
                       outcome.hit_time - lineage.birth_time, outcome.hit_energy);
    if (!shifters_.empty())
        lineages_[id] = {lineage.counts && !outcome.hit_volume, lineage.birth_time};
}

// Nothing says what an action or a detector does to photons, so Geant4 tracks a few to find out.
// They are the event's own, and their hits count.
void Offload::track_sample() {
    const size_t waiting = photons_.size(), event = current_event().GetEventID();
    size_t count = std::min((waiting + sample_stride - 1 - event % sample_stride) / sample_stride,
                            largest_sample);
    if (scene_->roles.has_sampled)
        count = std::max(count, std::min(waiting, smallest_watched_sample));
    for (size_t taken = 0; taken < count && !is_left_to_geant4_; ++taken)
        track_as_sample(std::move(photons_[taken * waiting / count]));
    photons_.erase(std::remove(photons_.begin(), photons_.end(), nullptr), photons_.end());
    if (!is_left_to_geant4_) return;
    tally_.tracked += photons_.size();
    for (Track &photon : photons_) tracker_.track(std::move(photon));
    photons_.clear();
}

void Offload::track_as_sample(Track photon) {
    const int id = photon->GetTrackID();
    const Outcome outcome = tracker_.track(std::move(photon), true);
    ++tally_.tracked;
    if (!outcome.hit_volume) sampled_.insert(id);
    if (!outcome.watching_detector.empty()) {
        session_->found_watching(outcome.watching_detector);
        is_left_to_geant4_ = true;
    } else if (outcome.interference && !actions_.empty() && !is_left_to_geant4_) {
        stop("One of " + actions_ + " has " + outcome.interference +
             ", which it cannot do within navray. If the results do not depend on that, nor on "
             "any action's seeing photons at birth, use /navray/ignoreActions true");
    }
}

bool Offload::is_shifted(const G4Track &photon) {
    const G4VProcess *creator = photon.GetCreatorProcess();
    return creator && (creator == processes().wls || creator == processes().wls2);
}

// The seed comes from the event's own random numbers, so that the thread does not matter.
navray_run_options Offload::run_options() const {
    navray_run_options options{};
    options.size = sizeof options;
    for (int half = 0; half < 2; ++half)
        options.seed = options.seed << 32 | uint32_t(G4UniformRand() * 0x1p32);
    options.every_photon = scene_->roles.has_ends && settings_.mode == Mode::on;
    options.reads_paths = 1;
    return options;
}

void Offload::send_photons() {
    if (current_event().IsAborted()) photons_.clear();
    if (samples_ && settings_.mode == Mode::on && !photons_.empty()) track_sample();
    if (photons_.empty()) return;
    const Stopwatch stopwatch(tally_.seconds[Tally::navray]);
    // Each starts at time 0, since a float cannot hold a late one's time.
    std::vector<navray_photon> rows(photons_.size());
    for (size_t index = 0; index < rows.size(); ++index) {
        const G4Track &photon = *photons_[index];
        for (int axis = 0; axis < 3; ++axis) {
            rows[index].position[axis] = photon.GetPosition()[axis];
            rows[index].direction[axis] = photon.GetMomentumDirection()[axis];
            rows[index].polarisation[axis] = photon.GetPolarization()[axis];
        }
        rows[index].wavelength = energy_times_nm / photon.GetKineticEnergy();
    }
    const navray_run_options options = run_options();
    navray_result *result;
    check(navray_run_photons(scene_->detector.get(), rows.data(), nullptr, rows.size(), &options,
                             &result));
    deliver(result, photons_, false);
    photons_.clear();
}

void Offload::send_gensteps() {
    std::vector<navray_genstep> batch;
    uint64_t photons = 0;
    const auto send = [&] {
        if (photons > 0 && !current_event().IsAborted()) {
            const navray_run_options options = run_options();
            navray_result *result;
            check(navray_run_gensteps(scene_->detector.get(), batch.data(), nullptr, batch.size(),
                                      &options, &result));
            tally_.as_gensteps += photons;
            deliver(result, carriers_, true);
        }
        batch.clear(), photons = 0;
    };
    for (size_t index = 0; index < carriers_.size(); ++index) {
        const uint64_t most = scene_->roles.has_ends ? most_photons_with_ends : most_photons;
        for (navray_genstep genstep :
             static_cast<StepLight *>(carriers_[index]->GetUserInformation())->gensteps) {
            genstep.track = index;
            for (uint64_t left = genstep.photons; left > 0; left -= genstep.photons) {
                genstep.photons = std::min(left, most - photons);
                batch.push_back(genstep);
                if ((photons += genstep.photons) == most) send();
            }
        }
    }
    send();
    carriers_.clear(), carried_ = 0;
}

} // namespace navray::detail
