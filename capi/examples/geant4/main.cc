// A Geant4 application whose optical photons navray follows. G4RUN_MANAGER_TYPE and
// G4FORCENUMBEROFTHREADS choose its run manager and threads, as in any other.
#include "actions.hh"
#include "from_gdml.hh"
#include "tank.hh"

#include <G4EmStandardPhysics.hh>
#include <G4RunManagerFactory.hh>
#include <G4UImanager.hh>
#include <G4VModularPhysicsList.hh>
#include <navray/geant4.hh>

namespace {

const char *const usage =
    "usage: navray_example MACRO [--physics geant4|navray|callback] [--hits FILE.csv]\n"
    "                            [--gdml FILE [--sensors PREFIX]]";

G4OpticalPhysics *optical_physics(const std::string &choice, HitTable &table) {
    if (choice == "geant4") return new G4OpticalPhysics;
    if (choice == "navray") return new navray::OpticalPhysics; // This is all that it takes.
    if (choice != "callback") throw std::runtime_error(usage);

    auto *physics = new navray::OpticalPhysics;
    physics->SetHitCallback([&table](const G4Event &event, const std::vector<navray::Hit> &hits) {
        std::vector<PhotonHit> rows;
        for (const navray::Hit &hit : hits)
            rows.push_back({hit.touchable, hit.position, hit.time, hit.energy, hit.parent_id, ""});
        table.add(event.GetEventID(), rows);
    });
    return physics;
}

void run(int count, char **words) {
    std::map<std::string, std::string> options{
        {"--physics", "navray"}, {"--hits", ""}, {"--gdml", ""}, {"--sensors", ""}};
    if (count % 2 != 0) throw std::runtime_error(usage);
    for (int index = 2; index < count; index += 2) {
        if (options.count(words[index]) == 0) throw std::runtime_error(usage);
        options[words[index]] = words[index + 1];
    }
    HitTable table;
    if (!options["--hits"].empty()) table.write_to(options["--hits"]);

    const std::unique_ptr<G4RunManager> manager(G4RunManagerFactory::CreateRunManager());
    if (options["--gdml"].empty()) manager->SetUserInitialization(new Tank(table));
    else
        manager->SetUserInitialization(
            new FromGdml(options["--gdml"], options["--sensors"], table));
    auto *physics = new G4VModularPhysicsList;
    physics->RegisterPhysics(new G4EmStandardPhysics(0));
    physics->RegisterPhysics(optical_physics(options["--physics"], table));
    G4OpticalParameters::Instance()->SetBoundaryInvokeSD(true);
    manager->SetUserInitialization(physics);
    manager->SetUserInitialization(new Actions(table));

    G4UImanager &commands = *G4UImanager::GetUIpointer();
    if (commands.ApplyCommand(std::string("/control/execute ") + words[1]) != 0 ||
        commands.GetLastReturnCode() != 0)
        throw std::runtime_error(std::string("the macro ") + words[1] + " has failed");
}

} // namespace

int main(int count, char **words) {
    try {
        run(count, words);
    } catch (const std::exception &error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
}
