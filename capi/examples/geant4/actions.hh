// The source, which the commands of /gps/ set, and the run's action.
#pragma once

#include "scoring.hh"

#include <G4GeneralParticleSource.hh>
#include <G4VUserActionInitialization.hh>
#include <G4VUserPrimaryGeneratorAction.hh>

struct Generator : G4VUserPrimaryGeneratorAction {
    void GeneratePrimaries(G4Event *event) override { source.GeneratePrimaryVertex(event); }
    G4GeneralParticleSource source;
};

struct Actions : G4VUserActionInitialization {
    explicit Actions(HitTable &hits) : table(hits) {}
    void BuildForMaster() const override { SetUserAction(new RunAction(table)); }
    void Build() const override {
        SetUserAction(new RunAction(table));
        SetUserAction(new Generator);
    }
    HitTable &table;
};
