// Writes materials and optical surfaces as GDML, with the properties that transport reads.
#pragma once

#include "processes.hh"
#include "xml.hh"

#include <optional>
#include <unordered_map>

class G4LogicalSurface;
class G4Material;

namespace navray::detail {

class PropertyWriter {
  public:
    PropertyWriter(Names &names, const PhotonProcesses &processes)
        : names_(names), processes_(processes) {}

    // Each gives the name that it is written under.
    std::string write(const G4Material &material);
    std::string write(const G4LogicalSurface &surface);

    std::string defines, materials, surfaces;
    std::string coatings; // the entries of an optics file, since GDML has no such type
    std::optional<bool> has_fixed_delays;
    bool has_first_shifter = false;

  private:
    void add_table(Element &owner, const std::string &name, const G4PhysicsVector *table);
    void add_matrix(Element &owner, const std::string &name, int columns,
                    const std::string &values);
    void add_properties(Element &owner, const G4MaterialPropertiesTable &properties,
                        const std::string &names);

    Names &names_;
    const PhotonProcesses &processes_;
    std::unordered_map<const void *, std::string> written_;
};

} // namespace navray::detail
