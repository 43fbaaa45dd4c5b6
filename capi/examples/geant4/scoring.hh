// An ordinary sensitive detector, and the table that it fills. Nothing here knows of navray.
#pragma once

#include <G4Event.hh>
#include <G4EventManager.hh>
#include <G4OpticalPhoton.hh>
#include <G4Run.hh>
#include <G4SystemOfUnits.hh>
#include <G4UserRunAction.hh>
#include <G4VProcess.hh>
#include <G4VSensitiveDetector.hh>

#include <chrono>
#include <ctime>
#include <fstream>
#include <mutex>
#include <sstream>

struct PhotonHit {
    G4TouchableHandle touchable;
    G4ThreeVector position;
    double time, energy;
    int parent;
    std::string creator;
};

// Takes the hits of all threads, an event at a time.
class HitTable {
  public:
    void write_to(const std::string &path) {
        file_.open(path);
        file_ << "run,event,path,x,y,z,time,energy,parent,creator\n";
        if (!file_) throw std::runtime_error("cannot write " + path);
    }

    void add(int event, const std::vector<PhotonHit> &hits) {
        const std::lock_guard lock(mutex_);
        for (const PhotonHit &hit : hits) {
            ++count_, time_ += hit.time;
            if (file_.is_open()) file_ << run_ << ',' << event << ',' << row(hit) << '\n';
        }
    }

    void begin_run(int run) {
        run_ = run, count_ = 0, time_ = 0, start_ = Clock::now(), cpu_start_ = std::clock();
    }

    void end_run() {
        file_.flush();
        const std::chrono::duration<double> seconds = Clock::now() - start_;
        G4cout << "run " << run_ << ": " << count_ << " hits, at a mean of "
               << time_ / std::max(count_, 1L) / ns << " ns, in " << seconds.count() << " s and "
               << double(std::clock() - cpu_start_) / CLOCKS_PER_SEC << " s of CPU" << G4endl;
    }

  private:
    using Clock = std::chrono::steady_clock;

    // The position is in the frame of the volume that was hit.
    static std::string row(const PhotonHit &hit) {
        std::ostringstream text;
        text.precision(17);
        for (int depth = hit.touchable->GetHistoryDepth() - 1; depth >= 0; --depth)
            text << '/' << hit.touchable->GetVolume(depth)->GetName() << ':'
                 << hit.touchable->GetReplicaNumber(depth);
        const G4ThreeVector local =
            hit.touchable->GetHistory()->GetTopTransform().TransformPoint(hit.position);
        text << ',' << local.x() << ',' << local.y() << ',' << local.z() << ',' << hit.time / ns
             << ',' << hit.energy / eV << ',' << hit.parent << ',' << hit.creator;
        return text.str();
    }

    std::mutex mutex_;
    std::ofstream file_;
    int run_ = 0;
    long count_ = 0;
    double time_ = 0;
    Clock::time_point start_;
    std::clock_t cpu_start_ = 0;
};

class PhotonCounter : public G4VSensitiveDetector {
  public:
    // Either a surface with an EFFICIENCY detects the light, or all that is in the volume counts.
    enum Kind { surface, volume };

    PhotonCounter(const G4String &name, Kind kind, HitTable &table)
        : G4VSensitiveDetector(name), kind_(kind), table_(table) {}

    G4bool ProcessHits(G4Step *step, G4TouchableHistory *) override {
        G4Track &track = *step->GetTrack();
        if (track.GetDefinition() != G4OpticalPhoton::Definition()) return false;
        const G4StepPoint &point =
            *(kind_ == surface ? step->GetPostStepPoint() : step->GetPreStepPoint());
        if (kind_ == surface &&
            (step->GetTotalEnergyDeposit() == 0 || point.GetSensitiveDetector() != this))
            return false;
        const G4VProcess *creator = track.GetCreatorProcess();
        hits_.push_back({point.GetTouchableHandle(), point.GetPosition(), point.GetGlobalTime(),
                         point.GetKineticEnergy(), track.GetParentID(),
                         creator ? creator->GetProcessName() : ""});
        if (kind_ == volume) track.SetTrackStatus(fStopAndKill);
        return true;
    }

    void EndOfEvent(G4HCofThisEvent *) override {
        table_.add(G4EventManager::GetEventManager()->GetConstCurrentEvent()->GetEventID(), hits_);
        hits_.clear();
    }

  private:
    Kind kind_;
    HitTable &table_;
    std::vector<PhotonHit> hits_;
};

class RunAction : public G4UserRunAction {
  public:
    explicit RunAction(HitTable &table) : table_(table) {}
    void BeginOfRunAction(const G4Run *run) override {
        if (IsMaster()) table_.begin_run(run->GetRunID());
    }
    void EndOfRunAction(const G4Run *) override {
        if (IsMaster()) table_.end_run();
    }

  private:
    HitTable &table_;
};
