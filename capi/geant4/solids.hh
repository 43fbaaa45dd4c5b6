// Writes Geant4's solids as GDML.
#pragma once

#include "xml.hh"

#include <G4Transform3D.hh>

#include <optional>
#include <unordered_map>

class G4VSolid;

namespace navray::detail {

class SolidWriter {
  public:
    explicit SolidWriter(Names &names) : names_(names) {}

    // The name that it is written under. A solid of a class that GDML lacks stops the run.
    std::string write(const G4VSolid &solid);
    // The same for one whose sizes a parameterisation changes.
    std::string write_as_it_is_now(const G4VSolid &solid);

    std::string defines, solids;

  private:
    struct Part {
        std::string name;
        G4Transform3D frame; // never a reflection
    };

    Part part(const G4VSolid &solid, G4Transform3D frame = {});
    std::string add(const std::string &name, Element element);
    std::string vertex(const G4ThreeVector &point);
    std::optional<Element> composite(const G4VSolid &solid, const std::string &type);
    std::optional<Element> faceted(const G4VSolid &solid, const std::string &type);

    Names &names_;
    std::unordered_map<const G4VSolid *, std::string> by_address_;
    std::unordered_map<std::string, std::string> by_text_, vertices_;
};

} // namespace navray::detail
